"""The words of each language that hold a sentence together, and that no term begins or ends with."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words(
    """a about above according after again against all already also although always among an and another any
    are as at be because been before being below between both but by can cannot could did do does during each
    either even every except few following for from further had has have having he her here hers him his how
    however i if in including into is it its itself just least less many may me might more most much must my
    neither never no none nor not now of off on once one only onto or other others otherwise our out over own
    per please pursuant same shall she should since so some still such than that the their them then there
    thereafter thereby therefore thereof these they this those though three through thus to too two under
    unless until up upon us very via was we were what when where whereas whether which while who whom whose
    why will with within without would yes yet you your"""
)
FRENCH = _words(
    """à afin ainsi alors après au aucun aucune auprès aussi autre autres aux avant avec avoir c' car ce ceci
    cela celle celles celui ces cet cette ceux chaque chez comme conformément contre d' dans de depuis des dès
    deux doit doivent dont du elle elles en entre est et été étant être il ils j' je jusqu l' la laquelle le
    lequel les lesquels leur leurs lors lorsqu lorsque lui mais même moins n' ne ni non notamment nous on ont
    ou où par pas pendant peut peuvent plus pour qu' que quel quelle qui s' sa sans sauf se selon ses si soit
    son sont sous sur tel telle tous tout toute toutefois toutes très un une vers vos votre vous y a"""
)
GERMAN = _words(
    """aber alle allen als am an andere anderen auch auf aus bei beim bis da damit dann darf das dass daß dem
    den denen der deren des dessen die dies diese diesem diesen dieser dieses durch dürfen ein eine einem
    einen einer eines er es für gegen gemäß haben hat ich ihr ihre ihrem ihren ihrer im in insbesondere ist
    jede jeden jeder jedoch kann kein keine können mehr mit muss müssen nach nicht noch nur ob oder ohne sein
    seine sich sie sind so soll sollte sollten sowie über um und unter vom von vor während war was welche wenn
    werden wie wir wird worden wurde wurden zu zum zur zwei zwischen"""
)
SPANISH = _words(
    """a al algún alguna ante antes cada como con contra cual cuales cualquier cuando cuya cuyo de debe deben
    del desde después dicha dicho donde dos durante e el en entre es esa ese esta estas este estos está están
    ha han hasta la las le lo los mediante más menos mismo muy ni no o otra otras otro otros para pero por
    puede pueden que se según ser será si sido sin sobre son su sus también toda todas todo todos tras u un
    una usted y ya"""
)
ITALIAN = _words(
    """a ad agli ai al all alla alle altri altro anche che ciascun come con cui da dai dal dall dalla dalle
    degli dei del dell della delle dello deve devono di dopo due e è ed essere gli ha hanno i il in l' la le
    lo loro ma negli nei nel nell nella nelle non o ogni per più possono prima può quale quali quando quanto
    questa questo se senza si sia sono su sua sui sul sull sulla suo tale tali tra tutte tutti un un' una
    uno"""
)
PORTUGUESE = _words(
    """a à ao aos após as às até cada com como contra da das de deve devem do dois dos durante e é em entre
    essa esse esta estas este estes está foi mais mas menos mesmo na não nas nem no nos o os ou outras outros
    para pela pelas pelo pelos pode podem por quais qual qualquer quando que são se seja sem ser seu seus sob
    sobre sua suas também tem todas todos um uma"""
)
DUTCH = _words(
    """aan al alle als andere bij dan dat de deze die dit door een elk elke en er geen hebben heeft het hij
    hun ik in indien is je kan kunnen maar meer met moet moeten na naar niet of om onder ook op over te ten
    ter tot tussen twee u uit uw van voor waar wanneer was wat we werd wij worden wordt zal ze zich zij zijn
    zo zoals zonder"""
)
