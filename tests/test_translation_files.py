import gzip

import pytest

from corpus_audit.errors import UnreadableError

PAIR = {"text": "source", "reference": "target"}
TMX = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en"/><body>
<tu tuid="1"><prop type="domain">food</prop>
  <tuv xml:lang="ar-EG"><seg><ph>{{0}}</ph> دوس <bpt i="7">&lt;b></bpt>هنا<ept i="7">&lt;/b></ept></seg></tuv>
  <tuv xml:lang="EN-us"><seg>Tap <bpt i="1">&lt;b></bpt>here<ept i="1">&lt;/b></ept> &amp; <ph>{{0}}</ph></seg></tuv>
  <tuv xml:lang="ar-MA"><seg>برك هنا</seg></tuv>
</tu>
<tu tuid="2"><tuv xml:lang="en"><seg>Alone</seg></tuv></tu>
<tu tuid="3"><tuv xml:lang="ar-EG"><seg>لوحده</seg></tuv></tu>
</body></tmx>"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="menu.html" source-language="en" target-language="ar"><body><group>
<trans-unit id="a"><source>Tap <g id="5">here</g><x id="9"/></source>
  <target state="final"><x id="9"/>دوس <g id="5"><mrk mtype="term">هنا</mrk></g></target>
  <alt-trans><source>Tap</source><target>انقر</target></alt-trans></trans-unit>
<trans-unit id="b"><source>Yes. No.</source>
  <seg-source><mrk mtype="seg" mid="1">Yes.</mrk> <mrk mtype="seg" mid="2">No.</mrk></seg-source>
  <target><mrk mtype="seg" mid="1">أيوه.</mrk> <mrk mtype="seg" mid="2"/></target></trans-unit>
<trans-unit id="c" translate="no"><source>v2</source></trans-unit>
</group></body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="ar">
<file id="f1" original="menu.html">
<unit id="a"><originalData><data id="d">&lt;br/></data></originalData><segment state="final">
  <source>Tap <pc id="5">here</pc><ph id="9" dataRef="d"/></source>
  <target><ph id="9" dataRef="d"/>دوس <sc id="5"/>هنا<ec startRef="5"/></target></segment></unit>
<unit id="b"><segment><source>Yes<cp hex="2E"/></source><target>أيوه.</target></segment>
  <ignorable><source> </source></ignorable><segment><source>No.</source><target/></segment></unit>
</file></xliff>"""


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize(("name", "encoding"), [("a.tmx", "UTF-8"), ("a.tmx", "UTF-16"), ("a.tmx.gz", "UTF-8")])
def test_tmx_gives_a_row_for_each_target_with_tags_that_match_the_source(work, name, encoding):
    content = TMX.format(encoding=encoding).encode(encoding)
    rows, lines, _ = work.read(name, gzip.compress(content) if name.endswith(".gz") else content, PAIR)
    assert cells(rows, "id", "source", "target", "target_language", "domain") == [
        ("1", "Tap <t1>here</t1> & <t2/>", "<t2/> دوس <t1>هنا</t1>", "ar-EG", "food"),
        ("1", "Tap <t1>here</t1> & <t2/>", "برك هنا", "ar-MA", "food"),
        ("2", "Alone", None, None, None),
        ("3", None, "لوحده", "ar-EG", None),
    ]
    assert lines == [4, 4, 9, 10]


@pytest.mark.parametrize("content", [XLIFF_1, XLIFF_2])
def test_both_versions_of_xliff_give_the_same_rows(work, content):
    rows, lines, _ = work.read("a.xlf", content, PAIR)
    assert cells(rows, "id", "source", "target", "state") == [
        ("a", "Tap <t1>here</t1><t2/>", "<t2/>دوس <t1>هنا</t1>", "final"),
        ("b/1", "Yes.", "أيوه.", None),
        ("b/2", "No.", "", None),
    ]
    assert set(cells(rows, "document", "source_language", "target_language")) == {("menu.html", "en", "ar")}
    assert lines == [3, 6, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE tmx [<!ENTITY firm "Cedar">]><tmx>&firm;</tmx>', "entity of its own"),
        ('<!DOCTYPE tmx [<!ENTITY more SYSTEM "more.txt">]><tmx>&more;</tmx>', "entity of its own"),
        ('<!DOCTYPE tmx SYSTEM "more.txt"><tmx><tu><tuv><seg>&firm;</seg></tuv></tu></tmx>', "entity of its own"),
        ("<tmx><body>\n<tu><tuv><seg>cut", "line 2: not well-formed"),
        ("<html></html>", "not TMX"),
        ("<tmx><tu>" + "<hi>" * 300, "nested deeper"),
        ("", "not well-formed"),
    ],
)
def test_entities_and_broken_xml_are_refused(work, content, message):
    work.write({"more.txt": '<!ENTITY firm "Cedar">'})
    with pytest.raises(UnreadableError, match=message):
        work.read("a.tmx", content, PAIR)
