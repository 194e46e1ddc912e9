"""For the languages' records: words that negate without saying "not", and phrases that say it idly.

The lists are model-written. A word too many hides a fault, and a word too few raises a false alarm.
"""

from typing import NamedTuple


class NearNegations(NamedTuple):
    """Both are patterns for whole words, with white space between them."""

    #: What a translator may write for a negation, or render by one: "unable", "only", "avoid".
    implied: str = ""
    #: What has a negation in it, and may well be translated with none: "not only", "No. 5".
    idle: str = ""


ARABIC = NearNegations(
    r"""
        [وفبل]?(?:ال)?(?:غير|عدم|دون|ما|بلا|[أإ]لا|فقط|أبد|قط)\w*
        [وفبل]?(?:ال)?(?:عدا|[يت]?تعذر|فشل|[يت]?منع|ممنوع|[يت]?حظر|محظور|تجنب|مستحيل|خال)\w*
    """,
)
BULGARIAN = NearNegations(
    r"не\w{4,} без\w+ ник\w+ само освен забран\w+ липс\w+ избяг\w+ грешка",
)
CATALAN = NearNegations(
    r"""
        i[nm]\w+ble\w* in(?:vàlid|correct)\w* desconegu\w+ només ningú tampoc excepte llevat prohib\w+
        evit\w+ fa[lt]\w+ error
    """,
)
CHINESE = NearNegations(
    "[不没沒无無非未别別勿莫否禁毋免缺仅僅只才难難甭] 失[败敗] 防止 拒[绝絕] 除 停止 很少 错误 錯誤",
)
CZECH = NearNegations(
    r"""
        ne(?!bo\b)\w{2,} ni(?:kd|ja|č)\w+ bez\w+ aniž pouze jen kromě zak[aá]z\w+ zákaz\w* chyb\w+ selh\w+
        mimo
    """,
)
DANISH = NearNegations(
    r"""
        u(?!nder|d)\w{4,} \w+(?:løs|fri)\w? kun ej ingenting medmindre und(?:gå|lad|tag)\w* forb[uy]d\w*
        mangl\w+ fejl\w* mislyk\w+
    """,
)
DUTCH = NearNegations(
    r"""
        on(?!der|s\b|ze\b|t|line)\w+ \w+(?:loos|loze|vrije?) nee niemand nergens alleen slechts pas
        uitsluitend tenzij behalve uitge[zs]\w+ verb(?:od|ied)\w* vermijd\w* voork[oó]\w+ ontbr\w+
        mislukt\w* fout\w* weiger\w* uiterlijk hoogste
    """,
    idle=r"of\sniet niet\salleen",
)
ENGLISH = NearNegations(
    r"""
        un(?!der(?!\w*ed\b)|i[tqvof])\w+ non\w* \w+less free i[nm]\w+[ai]bl[ey] il(?:leg|lic)\w+ irre\w+
        in(?:valid|correct|complet|activ|suffic|consist|appropr|adequ|depend)\w*
        in(?:direct|finit|definit|effect|exact|accura|significan|secur|abil)\w* improper\w*
        dis(?:abl|allow|agree|regard|card|continu|connect|lik|honest|satisf)\w* mis(?!sion)\w+ fail\w*
        errors? wrong\w* bad\w* lack\w* absen\w+ only except\w* exclu\w+ exempt\w* nobody nowhere hardly
        scarcely barely rarely seldom few little avoid\w* prevent\w* prohibit\w* forbid\w* ban(?:ned|s)?
        den(?:y|ie[sd]) refus\w+ refrain\w* reject\w* ignor\w+ omit\w* skip\w* suppress\w* stop\w* cease\w*
        empty null zero void outside out off instead rather other\w* differ\w* yet still least most beyond
        away corrupt\w* malformed broken dont cant wont doesnt w/o n/a deprecat\w+ ambiguous whether before
        until
    """,
    idle=r"or\snot not\sonly no-\w+ nos?\.?\s?\(?[0-9]\w* no\.\s?\w+ no\s(?:matter|doubt)",
)
FINNISH = NearNegations(
    r"""
        epä\w+ \w+(?:t[oö]n|tt[oö]m\w+|m[aä]tt[aä]) (?:ett|ell|joll)e\w+ eiv?\w+ vain paitsi kiel\w+ vält\w+
        puut\w+ virhe\w*
    """,
)
FRENCH = NearNegations(
    r"""
        i[nm]\w+[aiu]ble(?:s|ment)?
        in(?:connu|valid|correct|compl[eè]t|acti[fv]|suffis|attendu|défini|existan|util|cohéren|chang)\w*
        in(?:dépend|achev|appropri|adapt|exact|fini|habitu|terrompu|adéqua|effica|apte|opéran)\w*
        imp(?:révu|ropre|ayé)\w* ill[éi]\w+ irr[ée]\w+ dés(?:activ|accord)\w+ déconseill\w+ seule?s?
        seulement uniquement sauf except\w+ exclu\w+ exempt\w* hors dehors guère moins peu évit\w+ empêch\w+
        interdi\w+ refus\w* rejet\w* manqu\w+ absen\w+ (?<!par\s)défaut faute échou\w+ échecs erreurs?
        erron\w+ mauvais\w* mal ignor\w+ om[ie][st]\w* absten\w+ dépourvu\w* cess\w+ vides? nuls nulles
        nullement libres? différ\w+ diffèr\w+ autres? (?<=au\s)lieu (?<=au\s)plus plutôt introuvables sinon
        contrairement
    """,
    idle=r"""
        (?:le|du|un|au|ou)\spas ou\snon non\sseulement n['’]importe sans\s(?:doute|délai|préjudice|cesse)
        n(?:e|(?=['’]))(?=[^.,;]{1,60}\squ[e'’])
    """,
)
GERMAN = NearNegations(
    r"""
        un(?!d\b|ter|mittel|gefähr\b|bedingt|fall|s\b|ser|ten\b|i)\w+ \w+(?:los|frei)(?:e[mnrs]?)? nicht\w+
        niemand\w* nirgend\w+ \w*(?<!be)(?<!emp)fehl\w* nur erst kaum außer\w* ausgenommen ausnahme\w*
        ausschlie\w+ ausgeschlossen\w* verb[oi]e?t\w* untersag\w+
        ver(?:meid|mied|hinder|weiger|zicht|säum)\w+ unter(?:lass|drück|bind|bund)\w+ mangel\w* falsch\w*
        leer(?:e[mnrs]?)? deaktiv\w+ ignor\w+ statt anstatt anstelle \w*geschützt\w* scheiter\w+ gescheitert
        höchstens spätestens frühestens mindestens maximal\w* lediglich denn abgelehnt ablehn\w+
        entf[aä]ll\w+ abweich\w+ unterschied\w+ in(?:akt|komp|kons|korr)\w+ vorbehalt\w+ nein bevor noch
        ander\w+ verschieden\w* ausschalt\w+ abschalt\w+ sonst ansonsten andernfalls
    """,
    idle=r"oder\snicht nicht\snur",
)
GREEK = NearNegations(
    r"α[νδκμπσ]\w{4,} μόνο εκτός άνευ κανείς ουδ\w+ σφάλμα",
)
HEBREW = NearNegations(
    r"""
        [וש]?(?:אל|אי|בלתי|מבלי|אסור|רק|אלא|טרם|אף|מעולם|לעולם|חסר\w*|נכשל\w*|שגוי\w*|שגיאה)
        \w{1,3}(?:לא|אינ\w+|אין)
    """,
)
HINDI = NearNegations(
    r"(?:अ|गैर|निषे|निषि|वर्जित|विफल|केवल|बगैर|रहित|मना|ना)\w*",
)
HUNGARIAN = NearNegations(
    r"\w+t[ae]?l[ae]n\w* se[nh]\w+ sos\w+ csak kivé\w+ til\w+ hi[bá]\w+ kerül\w+",
)
INDONESIAN = NearNegations(
    r"non\w* tiada hanya kecuali gagal dilarang hindari salah bebas kurang mustahil",
)
ITALIAN = NearNegations(
    r"""
        i[nm]\w+bil[ei] in(?:valid|corrett|complet|attiv|suffici|attes|esisten)\w*
        in(?:util|dipend|defini|adeguat|variat|adempi|osserv)\w* ille\w+ irre\w+ sconosciut\w sconsigli\w+
        dis(?:attiv|abilit)\w+ nulla neanche nemmeno neppure alcun\w? solo soltanto solamente unicamente
        salv[oa] tranne ecce[tz]\w+ esclu\w+ esent\w+ priv[oaie] viet\w+ divieto evit\w+ imped\w+ manca\w*
        assen\w+ fall\w+ err[oa]\w+ ignor\w+ om[ei][ts]\w+ rifiut\w+ asten\w+ fuori meno vuot\w divers\w+
        entro massimo
    """,
    idle=r"o\sno non\s(?:solo|appena) senza\s(?:indugio|dubbio)",
)
JAPANESE = NearNegations(
    """
        な[いかくけさしき] ず ぬ ん[。！？、だ] ませ まい ね[えぇー] な[。！よ!] [不無非未否禁]
        だけ のみ 以外 失敗 だめ ダメ 駄目 嫌 違 避 防 苦手 下手 難 にく やめ 欠
    """,
)
KOREAN = NearNegations(
    r"[안못불무비미말아] 금지 실패 모[르릅] 만\b 제외",
)
NORWEGIAN = NearNegations(
    r"""
        u(?!nder|t)\w{4,} \w+(?:løs|fri)\w{0,2} kun bare ingenting mindre unn\w+ forb[uy]\w+ mangl\w+
        feil\w* mislyk\w+
    """,
)
POLISH = NearNegations(
    r"""
        nie(?!go\b|j\b|któr|mie?c)\w+ bez(?!piecz|pośred)\w+ ni(?:kt|kogo|komu|czego|czym|gdzie) brak\w*
        tylko jedynie wyłącz\w+ wyjątk\w+ chyba poza oprócz dopiero zakaz\w* zabr[ao]n\w+ unik\w+
        uniemożliw\w+ zapobie\w+ odm[aoó]w\w+ błąd błęd\w+ woln\w+ pozbawion\w+ zaprzest\w+ przesta\w+
        powstrzym\w+ najpóźniej najwyżej maksymaln\w+ inn\w+
    """,
    idle=r"nie\stylko bez\s(?:uszczerbku|względu|zwłoki)",
)
PORTUGUESE = NearNegations(
    r"""
        i[nm]\w+ve(?:l|is) in(?:válid|corre|complet|ac?tiv|sufici|adequad|esperad)\w*
        in(?:existen|depend|defini|útil|capa|cumpr|just|alterad)\w* il[eií]\w+ irre\w+
        des(?:conhec|ac?tiv|abilit|necess|aconselh|favor)\w+ ninguém tampouco só apenas somente unicamente
        salvo exce[pçt]\w+ exclu\w+ isen\w+ pro[ií]b\w+ evit\w+ imped\w+ falt\w+ falh\w+ err[oa]\w* ausen\w+
        ausên\w+ ignor\w+ omit\w+ abst[eê]\w+ recus\w+ neg[aou]\w* deix\w+ fora menos mal vazi\w+ livres?
        diferen\w+ máximo tardar
    """,
    idle=r"ou\snão não\s(?:só|apenas|obstante) sem\s(?:prejuízo|demora|dúvida)",
)
ROMANIAN = NearNegations(
    r"""
        ne\w{4,} n-\w+ i[nm]\w+bil\w* in(?:valid|corect)\w* nici\w+ nimeni doar numai decât except\w+
        interzi\w+ evit\w+ lips\w+ eșu\w+ eroare
    """,
)
RUSSIAN = NearNegations(
    r"""
        не(?!го\b|[её]\b|й\b|котор|скольк|обходим|дел[яиюеь]\b)\w+ бе[зс](?!опасн)\w+ ни(?:к|ч|гд)\w+ только
        лишь кроме исключ\w+ запре[тщ]\w* отсутств\w+ избе[гж]\w+ предотвра\w+ отказ\w* отключ\w+ ошиб\w+
        сбой вне пуст\w+ лиш[её]н\w* прекра\w+ переста\w+ вряд едва мало отлич\w+ вместо
    """,
    idle=r"не\sтолько тем\sне\sменее (?:бы|как|что)\sни",
)
SLOVAK = NearNegations(
    r"""
        ne\w{2,} ni(?:kt|kd|ja|č)\w+ bez\w+ iba len okrem zak[aá]z\w+ zákaz\w* ch[yý]b\w+ zlyh\w+ mimo
    """,
)
SPANISH = NearNegations(
    r"""
        i[nm]\w+bles? in(?:válid|correct|complet|activ|sufici|adecuad|necesari|esperad)\w*
        in(?:existen|depend|defini|útil|capa|cumpl|just|usual)\w* il[eií]\w+ irre\w+
        des(?:conoc|activ|habilit|aconsej|autoriz|favor)\w+ nadie tampoco s[oó]lo solamente únicamente salvo
        excep\w+ exclu\w+ exent\w+ apenas prohib\w+ prohíb\w+ evit\w+ imp[ie]d\w+ falt\w+ fall\w+ err[oó]\w+
        care[cz]\w+ ausen\w+ ignor\w+ omit\w+ absten\w+ deneg\w+ nieg\w+ neg[aóu]\w* rechaz\w+ dej\w+ fuera
        menos mal\w? vací\w+ libres? distint\w+ diferen\w+ máximo tardar
    """,
    idle=r"o\sno no\s(?:s[oó]lo|obstante) sin\s(?:embargo|perjuicio|demora|duda)",
)
SWEDISH = NearNegations(
    r"""
        o(?!ch|ck|m|rd)\w{4,} \w+(?:lös|fri)\w{0,2} utan\w* utom icke ingenting endast bara
        und(?:vik|antag)\w* förbj?ud\w* sakna\w* fel\w* misslyck\w+
    """,
)
TURKISH = NearNegations(
    r"""
        \w+m[ae](?:z|d[ıiae]|m[ıiae]|y|s[ıi]n|ks[ıi]z)\w* \w+m[ae] \w+s[ıiuü]z\w* hiç\w* ne yok\w+ yasak\w*
        yalnız\w* sadece hariç dış\w+ hata\w*
    """,
)
UKRAINIAN = NearNegations(
    r"""
        не\w{3,} без\w+ ні[хкчщяд]\w+ жод\w+ лише тільки о?крім заборон\w+ відсут\w+ уник\w+ помилк\w+
    """,
)
VIETNAMESE = NearNegations(
    "không vô bất phi cấm chỉ trừ tránh thiếu lỗi chớ sai",
)
