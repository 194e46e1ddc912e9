"""What a full stop means in each language: its abbreviations, its ordinals, and how its sentences open.

Each record belongs to a `Language`. The lists are model-written, and add to those of sentencex.
"""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class FullStops:
    """Words are parted by white space. One in lower case stands for its capitalised forms too.

    A form of single letters, such as "U.S.", counts as `trailing` in every language unless it is listed.
    """

    #: Abbreviations that lead up to something, and so end no sentence: "Dr.", "inkl.".
    leading: str = ""
    #: Abbreviations before a number: "Art.", "No.". Some are words too, so before a word a sentence may end.
    numbering: str = ""
    #: Abbreviations that may stand last in a sentence: "etc.", "Ltd.". They end it only before an opener.
    trailing: str = ""
    #: Patterns for the words that have a capital only at the start of a sentence.
    openers: str = ""
    #: Patterns for how the nouns begin whose number or letter is no ordinal or initial: "page 2.", "type B."
    labels: str = ""
    #: Whether "2." is how it writes "2nd".
    ordinals: bool = False
    #: The nouns, besides months, before which a number that opens a paragraph is an ordinal and no item's.
    ranked: str = ""


#: Latin, and the like, which the manuals and papers of all languages have.
COMMON = FullStops(
    leading="dr. prof. mr. mrs. Ms. vs. cf. e.g. i.e. viz.",
    numbering="""
        approx. art. ca. cap. chap. env. fig. incl. max. min. n. no. nr. nº. n°. p. pag. par. pos. pp. réf.
        ref. sect. tab. tel. vol.
    """,
    trailing="etc. Inc. Ltd. Corp. Co. ibid. spp. ssp. subsp.",
    labels="""
        vitamin h?[eé]patit h?[eé]mo(?:ph|f)il (?:sero)?t[yi]p [ck]las gr(?:ou|u)p [ck]at[eé]gor an+ex
        [ck]apit
    """,
)

CZECH = FullStops(
    leading="""
        např. tj. tzv. tzn. resp. popř. příp. mj. vč. cca. sv. ul. nám. ing. mgr. bc. doc. MUDr. JUDr. PhDr.
        RNDr. max. min. zn. ev. napr. vr. príp.
    """,
    numbering="č. čl. odst. ods. písm. str. s. obr. kap. příl. sp. pol.",
    trailing="atd. atď. apod. aj. Sb. Zb. spol. tis. mil. mld. hod. r. stol. Úř. věst.",
    openers="""
        T(?:o|en|a|ento|ato|oto|yto|áto|ieto) Je Jsou Pokud Ak Když Po Pro Pre Při Pri Na V Ve Z Za Ale
        Proto Potom Poté Dále Není Nie
    """,
    ordinals=True,
    labels="člán odstav stran přílo prílo tabul",
)

DANISH = FullStops(
    leading="""
        f.eks. fx. bl.a. dvs. jf. jfr. ifm. iflg. iht. pga. vedr. ang. inkl. ekskl. evt. hhv. ca. maks. hr.
        mht. vha. pr. kl. tlf. att. sml.
    """,
    numbering="stk. kap. s. pkt. afs. lbk. bek.",
    trailing="osv. mv. m.fl. mm. kr. mio. mia. mill. ff.",
    openers="""
        De[nrt]? Denne Dette Disse E[nt] Han Hun Jeg Vi Du Man Hvis Når Men Og Så Derefter Deretter Derfor I
        På For Ved Efter Etter Se
    """,
    ordinals=True,
    labels="side afsnit artikel bilag tabel trin",
    ranked="etage kvartal sal udgave utgave",
)

DUTCH = FullStops(
    leading="""
        bijv. bv. o.a. d.w.z. m.b.t. t.a.v. i.v.m. i.p.v. m.u.v. incl. excl. resp. evt. ca. zgn. vgl. dhr.
        mevr. mw. drs. ir. ing. St. max. min. afd. t.o.v. a.u.b.
    """,
    numbering="blz. afb. hfst. hfdst. Stb. Stcrt. bijl.",
    trailing="enz. e.d. mln. mld. jl. tabl.",
    openers="De Het Een Dit Deze Dat Die Er Hij Zij Ze Ik Wij We U Als In Op Voor Bij Na Maar Daarna Zie",
    labels="bijlage deel hoofdstuk tabel",
)

ENGLISH = FullStops(
    leading="""
        approx. appr. incl. excl. esp. resp. abbr. attn. Messrs. Mt. Rev. Hon. Capt. Lt. Sgt. Gov. Sen.
        Pres. Supt. Assoc. Asst. v. w.r.t. a.k.a.
    """,
    numbering="""
        app. appx. arts. ch. chs. cl. col. dwg. ed. eq. eqn. eqs. ex. exh. ext. figs. fn. nos. op. para.
        paras. pars. pt. pts. r. rr. rec. refs. reg. regs. rev. s. ss. sch. sched. sec. secs. ser. subch.
        subcl. subpara. subpar. subs. subsec. suppl. tbl. ver. vols. c. apt. ste. rm. bldg. jan. feb. mar.
        apr. jun. jul. aug. sep. sept. oct. nov. dec.
    """,
    trailing="""
        al. seq. Bros. Jr. Sr. Esq. St. Ave. Blvd. Rd. dept. govt. univ. Ph.D. Supp. Cir. Ct. Stat. Fed.
        Civ. Crim. Proc. Regul. max. avg. qty. temp. dia. diam. assy. mfg. mfr. misc. std. wt. conc. inj.
        soln. sq. cu. fl. est.
    """,
    openers="""
        The This That These Those There Then They We You He She It Its I An? If In On At As For To When
        Wh(?:at|y|o|ere|ile) How However But And So Do Please See All Any Each Some Our Your Their His Her
        My After Before Use Note Otherwise Also
    """,
    labels="""
        appendix article chapter column exhibit figure grade option part phase plan point schedule
        section table
    """,
)

FINNISH = FullStops(
    leading="esim. mm. ks. vrt. ns. ts. n. sis. klo. puh. os. ko. em.",
    numbering="s. mom. kpl. nro.",
    trailing="jne. ym. yms. tms. milj. mrd. v.",
    openers="Se Tämä Nämä Ne Hän He Me Jos Kun Mutta Sen Sitten Siksi Lisäksi Katso Ei",
    ordinals=True,
)

FRENCH = FullStops(
    leading="""
        M. MM. Mme. Mlle. Me. Pr. Mgr. St. Ste. av. apr. bd. boul. c.-à-d. c-à-d. ex. p.ex. env. resp. tél.
        v. incl. excl. Cass.
    """,
    numbering="""
        al. ann. c. ch. col. éd. liv. nos. paragr. s. sect. suppl. t. tabl. tit. ord. déc. janv. févr. avr.
        juil. juill. sept. oct. nov.
    """,
    trailing="J.-C. Cie. suiv. ss. cit. civ. pén. crim. com. trav. max. comp. cp. inj. temp. qté. éq. dép.",
    openers=r"""
        Les? La L['’]\w+ Une? Des Ce(?:t|tte|s|la|ci)? C['’]\w+ Ils? Elles? On Je J['’]\w+ Nous Vous Si
        S['’]\w+ En Dans Pour Par Sur Mais Puis Afin Après Lorsque Toutefois Voir Ne \w{3,}ez
    """,
    labels="article chapitre colonne figure partie phase point section tableau titre",
)

GERMAN = FullStops(
    leading="""
        z.B. d.h. u.a. u.U. z.T. v.a. i.d.R. i.V.m. i.S.d. i.S.v. i.d.F. bzw. bzgl. ca. evtl. ggf. ggfs.
        gem. inkl. exkl. einschl. ausschl. zzgl. abzgl. lt. vgl. sog. bspw. insb. insbes. mind. max. min.
        allg. ehem. entspr. geb. gest. gegr. gesetzl. zul. zus. zzt. eigtl. urspr. vorauss. durchschn.
        elektr. techn. med. chem. mech. autom. empf. erf. opt. tägl. wöchentl. monatl. mtl. jährl. dt. engl.
        franz. frz. lat. europ. internat. betr. wg. v. s. u. o. Hr. Hrn. Fr. Dipl. Ing. Mag. St. Fa. Hrsg.
        Az. rer. nat. jur. phil. pharm. ärztl. akt. bes. gg. rd. od.
    """,
    numbering="""
        Abb. Abs. Abschn. Anh. Anl. Anm. Aufl. Bd. Buchst. Hs. Kap. lit. Nrn. Pkt. Rn. Rdnr. Rz. S. UAbs.
        Unterabs. Ziff.
    """,
    trailing="""
        usw. usf. ff. f. Mio. Mrd. Tsd. Std. Min. Sek. Stk. Str. Jh. Jhd. Chr. MwSt. USt. ABl. BGBl. Abt.
        Bsp. Tbl. Tabl. Temp. Pat. Urt. Beschl. Rspr. Nr. Tel. Abb. Tab. Kap. Pos. Best.
    """,
    openers=r"""
        De[mnrs] Die Das Dies(?:e[mnrs]?)? Ein(?:e[mnrs]?)? Er Sie Es Ich Wir Du Ihr(?:e[mnr]?)? Man Wenn
        Falls Als Aber Doch Und Oder I[mn] A[mn] Auf Aus Bei(?:m)? Für Mit Nach Vo[mnr] Zu[mr]? Um Unter
        Über Durch Da(?:nn|nach|bei|her|mit|für|zu|durch|rin|rauf|von)? Dort Hier(?:zu|bei|für)? So Auch
        Alle Jede[mnrs]? Kein(?:e[mnrs]?)? Bitte Siehe Weitere Außerdem Anschließend Deshalb Jedoch Jetzt
        Nun Heute Nur Seit Sein(?:e[mnr]?)? Mein(?:e[mnr]?)? Unser(?:e[mnr]?)? W(?:as|er|ie|o|arum) Während
        \w+n\sSie
    """,
    ordinals=True,
    labels="""
        abbildung absatz abschnitt anhang anlage artikel faktor nummer punkt satz schritt seite spalte stufe
        tabelle teil version zeile
    """,
    ranked="Auflage Ausgabe Etage Halbjahr Jahrhundert Klasse Obergeschoss Platz Quartal Stock Weltkrieg",
)

HUNGARIAN = FullStops(
    leading="pl. ill. kb. ún. ld. vö. id. ifj. özv. ti.",
    numbering="sz. bek. o. old. ker.",
    trailing="stb. Kft. Zrt. Bt. Nyrt. u. tv. db.",
    openers="Az? Ez(?:t|ek|ért|után)? Egy Ha De Nem És Majd Amikor",
    ordinals=True,
)

ITALIAN = FullStops(
    leading="""
        sig. sigg. dott. avv. ing. arch. geom. rag. on. egr. gent. spett. es. p.es. cfr. ca. v. vd. c.d. cd.
        D.Lgs. d.lgs. lgs. D.L. D.P.R. D.M. S. Cass. escl. incl.
    """,
    numbering="all. artt. c. co. lett. nn. num. pagg. reg. rif. sez. tav. cod. sent.",
    trailing="ecc. ss. segg. S.p.A. civ. pen. proc. cpr. compr. max. succ. mod.",
    openers=r"""
        Il L[aeo] L['’]\w+ I Gli Un[ao]? Quest[aeio] Tal[ei] Ess[aeio] Se Si In Nel(?:l[ae])? Per Con Ma Non
        Quando Dopo Prima Poi Tuttavia Inoltre È Sono
    """,
    labels="allegat fase figura parte punto serie sezion tabella",
)

POLISH = FullStops(
    leading="""
        np. m.in. tj. tzn. tzw. ul. al. pl. os. im. św. ks. mgr. inż. hab. doc. lek. płk. gen. ds. dot. wg.
        ww. zob. por. ew. maks. godz. woj. pow. gm. ang. łac. pt. tel. Dz.
    """,
    numbering="ust. pkt. lit. poz. rozdz. rys. s. str. t. zał. ok. sygn. tabl.",
    trailing="itd. itp. r. w. tys. mln. mld. zł. szt. późn. zm. sp. Urz. temp. proc.",
    openers="""
        T[aeo] Ten W We Z Na Do Po Od Dla Przy Jeśli Jeżeli Gdy Aby Ale Jednak(?:że)? Nie Jest Są Należy
        Następnie Ponadto Dlatego On[aio]?
    """,
    ordinals=True,
    labels="artykuł część części punk[tc] rozdzia[łl] sekcj stron tabel załącznikie?",
)

PORTUGUESE = FullStops(
    leading="sr. sra. srs. dra. profa. eng. exmo. exma. av. sto. sta. ex. p.ex. aprox. máx. mín. v. D.",
    numbering="al. arts. inc. nos. núm. pág. págs. parág. fl. fls. séc. ed. dec. proc.",
    trailing="Lda. Ltda. Cia. ss. segs. comp.",
    openers="""
        Os? As? Um Uma Est[ae]s? Ess[ae]s? Isto Isso El[ae]s? Eu Se Em N[ao]s? Para Por Com Mas Não Quando
        Depois Além Contudo É
    """,
    labels="capítul fase figura parte ponto quadro sec?ção tabela",
)

ROMANIAN = FullStops(
    leading="dl. dna. ing. str. bd. ex. aprox. resp. sf. jud.",
    numbering="alin. lit. pct.",
    trailing="ș.a. urm. mil. mld.",
    openers="Acest(?:a|ea)? Aceast[aă] Un O În La Pentru Dacă Dar Nu Se Este El Ea După",
)

RUSSIAN = FullStops(
    leading="""
        т.е. т.к. т.н. т.ч. напр. ср. ул. пер. просп. пл. им. св. проф. акад. доц. тов. гр. англ. лат. прим.
        см. ок. прибл. макс. вкл. тел. пос. оз.
    """,
    numbering="""
        рис. табл. стр. с. ст. п. пп. подп. ч. гл. разд. абз. прил. илл. т. д. кв. корп. оф. поз. изд. вып.
        мин. арт.
    """,
    trailing="г. гг. в. вв. др. пр. руб. коп. тыс. млн. млрд. шт. экз. обл. ред. таб.",
    openers="""
        В Во На По При Для Из За К С У О Это(?:т)? Эт[аи] Он[аио]? Мы Вы Я Если Когда Но А И Не Однако Затем
        После Чтобы Также Кроме Как Все
    """,
    labels="витамин гепатит групп класс приложени раздел тип",
)

SPANISH = FullStops(
    leading="""
        sr. sra. srta. sres. dra. lic. ing. D. Dña. excmo. ilmo. av. avda. sto. sta. ej. p.ej. aprox. máx.
        mín. v. vid. cfr. EE. dpto. depto. tfno. teléf. atte.
    """,
    numbering="apdo. ap. arts. núm. nro. pág. págs. párr. secc. inc. ed. cód. disp.",
    trailing="UU. Ud. Uds. Vd. Vds. Cía. ss. sigs. comp. admón.",
    openers="""
        El L[ao]s? Una? Est[aeo]s? Es[aeo]? Él Ellas? Ellos Yo Se Si En Para Por Con Sin Pero No Al Cuando
        Después Luego Además También Su Sus Hay
    """,
    labels="apéndice capítul columna cuadro fase figura parte punto sección tabla",
)

SWEDISH = FullStops(
    leading="""
        t.ex. bl.a. dvs. d.v.s. s.k. p.g.a. pga. fr.o.m. t.o.m. enl. inkl. exkl. resp. ev. jfr. ang. kl.
    """,
    numbering="s. sid. kap. st. bil. prop. avd.",
    trailing="osv. m.fl. kr. milj. ff.",
    openers="De[nt]? Denna Detta Dessa En Ett Han Hon Jag Vi Du Man Om När Men Och Sedan I På För Vid Se",
)

TURKISH = FullStops(
    leading="örn. bkz. doç. yrd. av. sn. uzm. yakl. maks.",
    numbering="md. m. s. sf. şek.",
    trailing="vb. vd. vs. cad. sok. mah. apt. Şti. yy.",
    openers="Bu(?:nun|nlar|rada)? Şu O Bir Ben Biz Siz Ama Ancak Eğer Sonra Daha Ayrıca Lütfen",
    ordinals=True,
)

UKRAINIAN = FullStops(
    leading="напр. т.зв. т.ч. див. вул. просп. пров. пл. ім. св. проф. акад. англ. прибл. макс. тел.",
    numbering="рис. мал. табл. стор. с. ст. п. пп. ч. гл. розд. абз. дод. т. буд. кв. поз. мін.",
    trailing="р. рр. м. ін. грн. коп. тис. млн. млрд. шт. обл. ред.",
    openers="""
        В У На По При Для З За Це(?:й)? Ця Ці Він Вон[аио] Ми Ви Я Якщо Коли Але І Не Однак Потім Після Щоб
    """,
)

#: For a language of which only this is known.
DOTTED_ORDINALS = FullStops(ordinals=True)
NONE = FullStops()
