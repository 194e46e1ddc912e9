"""The grammar of named variables and shortcodes, which only their surroundings tell from prose.

Each pattern is verbose, and looks behind only after its sign, so that a search skips other text quickly.
"""

# Latin, Greek and Cyrillic. In Chinese, Japanese and Korean a variable touches the words on both sides.
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏͰ-ԯ"
#: What would make a variable's name longer.
NAME_CHARACTER = f"[{_LETTER}0-9_]"
_REST = rf"{NAME_CHARACTER}{{0,80}}+"
_END = rf"(?!{NAME_CHARACTER})"

# After a dollar sign: whose dollars, how many, or a blank for an amount.
_MONEY = (
    "[A-Zbkm]|[bm]n|[mb]illions?|[Xx]{2,9}|MM|(?:US|CA|AU|NZ|HK|SG|TW)D?|CAN|CDN|EU|ÉU|NT|MXN?|ARS|CLP|COP"
)
# After printf's %d: "%dpx" and "%dth" are no names.
_UNIT = (
    "p[xt]|em|[mun]s|[mck]m|[mk]g|[kmgKMG]i?[bB](?:ps)?|[kM]?[hH]z|mins?|secs?|hrs?|days|th|st|nd|rd|fps|dpi"
    "|deg|bits?|bytes"
)

#: `$name`, `@name`, `:name` and Apple's `%#@name@`.
VARIABLE = rf"""
    \$(?<![{_LETTER}0-9$]\$)(?:
        [A-Za-z_]{_REST}\${_END}                                   # Chrome, LibreOffice: $name$
      | \([A-Za-z_]{_REST}\)
      | (?!(?:{_MONEY})(?:{_END}|[0-9]))_{{0,2}}+[A-Za-z]{_REST}(?:\.[a-z_]{_REST}){{0,8}}+
    )
  | @(?<![{_LETTER}0-9_.@/+-]@)(?:                                 # not in an address, or in "amig@s"
        [A-Z][A-Z0-9_]{{1,80}}+@
      | (?![A-Z]++{_END})[A-Za-z]{NAME_CHARACTER}{_REST}(?![\w-]{{0,64}}+\.[a-z]{{2}})
    )
  | :(?:
        (?<![^\s("'«»“”„‘’‚>|/$€£#~–\u3000-\u9fff\uff00-\uff65]:)  # not in "Kund:innen" or "hh:mm"
        [a-z][A-Za-z0-9_]{{1,80}}+
      | (?<![^\s("'«“„‘]:)[A-Z][A-Za-z_]{{2,80}}+                  # Laravel: :Name, :NAME
    )
    {_END}(?![\w-]{{0,30}}+:(?:[a-z]{{1,12}}+:)?[`/])              # not a Sphinx role, or a URL
  | %(?:[0-9]{{1,3}}+\$)?\#@\w{{1,80}}+@
"""

#: `%name`, `%name%` and Ruby's `%{name}`, which printf would read as a directive and the rest of a word.
PERCENT_VARIABLE = rf"""
    %(?<![0-9]%)
    (?!(?:(?:hh|ll)[diouxXn]|(?:(?:l{{0,2}}|z)[du]|[ifsHMS])(?:{_UNIT})|ig(?:e[mnrs]?)?){_END})   # "5 %iger"
    (?!(?:hh|ll)[dux]|s[bdfgjvxz]|sr[aeiou])                       # no word begins so: %sgroup
    (?:
        (?:[A-Za-z][a-z][{_LETTER}_]|id(?=%))(?:{NAME_CHARACTER}|[.-](?=\w)){{0,80}}+%(?![sd]{_END})
      | (?:[A-Za-z][a-z][a-zß-öø-ɏ_]|id{_END}){_REST}
      | \{{[A-Za-z_]\w{{0,80}}+\}}
    )
"""

#: What may be a tag of WordPress or BBCode. `[sic]` fits too, so one without attributes needs its partner.
SHORTCODE = r"""
    \[(?P<slash>/)?(?P<element>[A-Za-z][A-Za-z0-9_-]{0,40}+)
    (?:=(?:"[^"\n]{0,500}+"|[^\s\[\]]{1,500}+))?
    (?P<attributes>(?:
        \ {1,4}+[a-z][\w-]{0,40}+=(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|[^\s"'\[\]]{1,500}+)
    ){0,20}+)
    \ ?(?P<empty>/)?\]
"""
