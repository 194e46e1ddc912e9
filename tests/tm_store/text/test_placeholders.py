from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tm_store.samples import seeded
from tm_store.text.placeholders import find_placeholders

WHOLE = {
    "printf": "%s %d %1$s %.*s %*2$d %lu %lld %zu %m %-10s %08lx %5.2f %#x %(name)s %<PRIu64> %@ %% %B "
    "%pB %2d %PRODUCTNAME %NAME% %MOD1",
    "qt": "%1 %12 %L1",
    "brace": "{name} {0} {} {x:.2f} {0!r} {user.name} {row[0]} ${name} {n,number} {x:{width}}",
    "mustache": "{{user.name}} {{{raw}}}",
    "variable": "$name $user.name $PATH $name$ $(ARG1) @count @GPG@ :attribute :Name %name %title %site %id "
    "%email% %LocalAppData% %{count} %#@files@ %1$#@files@",
    "shortcode": "[/b] [gallery/]",
    "html": "<br> <br/> </b> <p>",
}


def texts(text):
    return [placeholder.text for placeholder in find_placeholders(text)]


@pytest.mark.parametrize(
    ("syntax", "text"), [(s, text) for s, all_ in WHOLE.items() for text in all_.split()]
)
def test_a_placeholder_is_found_whole(syntax, text):
    (found,) = find_placeholders(f"See {text}, please")
    assert (found.start, found.text, found.syntax) == (4, text, syntax)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%d%% of %s", ["%d", "%%", "%s"]),
        ("%Y-%m-%dT%H:%M", ["%Y", "%m", "%d", "%H", "%M"]),
        ("%1x%2 at %3px", ["%1", "%2", "%3"]),
        ("0x%lx", ["%lx"]),
        ("{{ count }} of {n, number, integer}", ["{{ count }}", "{n, number, integer}"]),
        ("https://%s/a%20b/{id}", ["%s", "{id}"]),
        (
            "{ $name }, {$n}, { -brand } or { NUMBER($n) }",
            ["{ $name }", "{$n}", "{ -brand }", "{ NUMBER($n) }"],
        ),
        ("%first%%last% at %dpx, %dth, %lld", ["%first%", "%last%", "%d", "%d", "%lld"]),
        ("%snumbers use %s", ["%s", "%s"]),
        ("%sgroup section", ["%s"]),
        ("您好@name，:attributeは$user님", ["@name", ":attribute", "$user"]),
        ("<b>:name</b> (:count) `$path`", ["<b>", ":name", "</b>", ":count", "$path"]),
        ('[b]a[/b] [sic] [form id="1"] [job pid=%d]', ["[b]", "[/b]", '[form id="1"]', "%d"]),
        (
            "{n, plural, offset:1 one {file} other {# in {dir}}} #",
            ["{n, plural, offset:1", "one {", "}", "other {", "#", "{dir}", "}", "}"],
        ),
        (
            "{g, select, other {{name} '{' #}} {more}",
            ["{g, select,", "other {", "{name}", "'{'", "}", "}", "{more}"],
        ),
        ("{n, plural, other {{{n}} d}}", ["{n, plural,", "other {", "{{n}}", "}", "}"]),
        ("{n, plural, one {file} other {fi", ["{n, plural,", "one {", "}", "other {"]),
        ("<code>a</code> or <code>", ["<code>", "</code>"]),
        ('<a href="%s">here', ['<a href="%s">']),
        ("<b>Note: this goes on", ["<b>"]),
    ],
)
def test_placeholders_in_context(text, expected):
    assert texts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "100% sure",
        "50% of them, 50%off, 100%ig",
        "the old %-formatting",
        "git add <path> <option> <object> <code> <a> <b> <input> <link>",
        "<table name>",
        "{one file}",
        "$5, US$20, 5 $US, $CAD 3, A$m, $bn, $M, $XX.XX, Ke$ha",
        "5%iger, 10%off, 20%de réduction",
        "ann@example.org, 用户@example.com, amig@s, niñ@s, 3 @ 5, @FILE",
        "Kund:innen, Lehrer:in, EU:n, 10:30, hh:mm, std::cout, Note:this, :-) :D",
        "Remarque : le fichier, SCHEMA[:PATH], :py:func:`len`, :title-reference:`a`",
        "https://example.org/@ann/:id?$filter=1 and ``$HOME/bin``",
        "he done it [sic], [1], [emphasis added], [NAME=VALUE], [p=0.01], [a link](x), [file_name]",
        "https://example.org/caf%C3%A9%20au%2flait",
        ":ref:`the label <table>` and :ref:`another <html>`",
        "a < b and c > d",
        "{key: value} {a|b} {items...}",
    ],
)
def test_text_that_translators_translate_is_not_a_placeholder(text):
    assert texts(text) == []


def test_tags_have_a_kind_and_a_name():
    found = find_placeholders("<SPAN weight='bold'>a<br>b</span><img src=\"x\"/>")
    assert [(tag.kind, tag.name) for tag in found] == [
        ("open", "span"),
        ("standalone", "br"),
        ("close", "span"),
        ("standalone", "img"),
    ]


@seeded
@given(
    st.lists(
        st.sampled_from(
            [*"%{}<>/$1sb ,:@#'", "<b>", "</b>", "[b]", "[/b]", "{n, plural, one {", "://", "%20"]
        )
    ).map("".join)
)
def test_placeholders_are_ordered_slices_that_never_overlap(text):
    found = find_placeholders(text)
    assert all(text[p.start : p.end] == p.text != "" for p in found)
    assert all(a.end <= b.start for a, b in pairwise(found))


@pytest.mark.parametrize(
    "opener",
    [
        "{",
        "{{a",
        "{a:",
        "<a ",
        '<a b="',
        "%(",
        "<code>",
        "{n, plural,",
        "://",
        "[a",
        "[a b=",
        "[a]",
        "{ $",
        "a@a",
    ],
)
def test_a_long_run_of_unclosed_openers_holds_nothing(opener):
    assert texts(opener * 20_000) == []


def test_real_translations_keep_their_sources_placeholders(shared):
    path = shared / "corpus" / "en-fr" / "postgres.memory.tsv"
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:] if "$" not in line]
    agreeing = sum(sorted(texts(source)) == sorted(texts(target)) for source, target in rows)
    assert agreeing / len(rows) > 0.995
