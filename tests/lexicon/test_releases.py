"""Vocabularies as their publishers release them: extensions, parts, actions and relationships."""

import gzip
import io
import time
from email.utils import formatdate
from zipfile import ZipFile

import pytest

import clinterm
from clinterm.lexicon.web import site

FULL, SYNONYM, PREFERRED = "900000000000003001", "900000000000013009", "900000000000548007"
US, GB, UK = "900000000000509007", "900000000000508004", "999001261000000100"


def built(source, **options):
    return {each.term: each for each in clinterm.build_lexicon(source, **options)}


def release(write, folder, descriptions, members, concepts=(), links=()):
    tables = {
        "Terminology/sct2_Description": ("conceptId,languageCode,typeId,term", descriptions),
        "Terminology/sct2_Concept": ("moduleId", concepts),
        "Terminology/sct2_Relationship": ("sourceId,destinationId,typeId", links),
        "Refset/Language/der2_cRefset_Language": (
            "refsetId,referencedComponentId,acceptabilityId",
            members,
        ),
    }
    for name, (header, rows) in tables.items():
        lines = [f"id,effectiveTime,active,{header}", *rows]
        write(f"{folder}/{name}_Snapshot.txt", *(line.replace(",", "\t") for line in lines))


def test_a_snomed_extension_is_read_with_the_international_release(write, tmp_path):
    names = [(5, FULL, "Anemia (disorder)"), (5, SYNONYM, "Thin blood"), (5, SYNONYM, "Anemia")]
    names += [(6, FULL, "Heparin (substance)"), (7, FULL, "Urea (substance)")]
    release(
        write,
        "all/international",
        [f"{at},2020,1,{x},en,{kind},{term}" for at, (x, kind, term) in enumerate(names)],
        [f"a,2020,1,{GB},1,{PREFERRED}", f"b,2020,1,{US},2,{PREFERRED}"],
        ["5,2020,1,m", "6,2020,1,m", "7,2020,1,m"],
        ["r,2020,1,8,6,127489000"],
    )
    found = built(tmp_path / "all")
    assert found["Thin blood"].name == "Anemia"
    assert (found["Heparin"].label, found["Urea"].label) == ("treatment", "")
    assert built(tmp_path / "all", languages=["en-GB"])["Anemia"].name == "Thin blood"

    added = [f"90,2021,1,5,en,{SYNONYM},Low haemoglobin"]
    release(write, "all/uk", added, [f"c,2021,1,{UK},90,{PREFERRED}"], ["99,2021,1,m"])
    entry = built(tmp_path / "all")["Low haemoglobin"]
    assert (entry.code, entry.name, entry.label) == ("SNOMED:5", "Low haemoglobin", "problem")


def test_mesh_drugs_are_those_with_a_pharmacological_action(write):
    def record(number, name, tree, *actions):
        listed = "".join(
            f"<PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D{x}</DescriptorUI>"
            "</DescriptorReferredTo></PharmacologicalAction>"
            for x in actions
        )
        return (
            f"<DescriptorRecord><DescriptorUI>D{number}</DescriptorUI><DescriptorName><String>{name}"
            f"</String></DescriptorName><PharmacologicalActionList>{listed}"
            f"</PharmacologicalActionList><TreeNumberList><TreeNumber>{tree}</TreeNumber>"
            "</TreeNumberList></DescriptorRecord>"
        )

    records = [
        record(1, "Anticoagulants", "D27.505.954"),
        record(2, "Poisons", "D27.888.569"),
        record(3, "Dalteparin", "D09.698.373", 1),
        record(4, "Bilirubin", "D03.383.129"),
        record(5, "Ricin", "D02.1", 2),
        record(6, "Ear, Nose and Throat Diseases", "C09"),
        record(7, "Neoplasms, Head and Neck", "C04.588"),
    ]
    found = built(write("desc.xml", "<DescriptorRecordSet>", *records, "</DescriptorRecordSet>"))
    drugs = [term for term, entry in found.items() if entry.label == "treatment"]
    assert sorted(drugs) == ["Anticoagulants", "Dalteparin"]
    assert found["Dalteparin"].parents == "MESH:D1"
    assert {"Ear, Nose and Throat Diseases", "Head and Neck Neoplasms"} <= found.keys()


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_the_parts_of_a_split_file_are_joined(tmp_path, suffix):
    names = ["Sjögren syndrome", "Gout"]
    whole = "".join(f"C{n}|ENG|P|L|PF|S|Y|A||||MSH|PT|X|{x}|0|N||\n" for n, x in enumerate(names))
    data = whole.encode()
    cut, parts = data.index("ö".encode()) + 1, []
    for name, part in (("aa", data[:cut]), ("ab", data[cut:])):
        parts.append(tmp_path / f"MRCONSO.RRF.{name}{suffix}")
        parts[-1].write_bytes(gzip.compress(part) if suffix else part)
    for given in (tmp_path, parts[0], parts):
        assert sorted(each.term for each in clinterm.build_lexicon(given)) == sorted(names)


def test_rxnorm_is_downloaded_with_its_brands_and_ingredients(serve):
    atoms = [("IN", "zentamol"), ("IN", "borazide"), ("BN", "Duozen"), ("DF", "Oral Tablet")]
    names = [
        f"{n}|ENG||||||1||||RXNORM|{kind}|{n}|{x}||N||" for n, (kind, x) in enumerate(atoms, 1)
    ]
    links = [f"{n}||CUI|RN|3||CUI|tradename_of|||RXNORM|||||4096|" for n in (1, 2)]
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr("rrf/RXNCONSO.RRF", "\n".join(names))
        archive.writestr("rrf/RXNREL.RRF", "\n".join(links))
    server = serve({"/rx.zip": packed.getvalue(), "/page": "Sign in"})
    lexicon = clinterm.download_lexicon("rxnorm", url=f"{server.url}/rx.zip")
    assert "Oral Tablet" not in [each.term for each in lexicon]
    (mention,) = clinterm.tag("She takes Duozen 5 mg daily.", lexicons=[lexicon])
    assert (mention["code"], mention["ingredients"]) == ("RXNORM:3", "borazide|zentamol")
    with pytest.raises(clinterm.ClintermError, match="/page"):
        clinterm.download_lexicon("rxnorm", url=f"{server.url}/page")


def test_the_crawler_obeys_headers_and_meta_none(serve):
    def page(term, link="/", head=""):
        return f'{head}<dl><dt>{term}<dd>Meaning</dl><a href="{link}">see</a>'

    server = serve(
        {
            "/": page("gout", "/a") + '<a href="/b">b</a><a href="/c">c</a>',
            "/a": (200, {"X-Robots-Tag": "noindex, nofollow"}, page("acne", "/never")),
            "/b": page("bleb", "/never", '<meta name="ROBOTS" content="none">'),
            "/c": (200, {"X-Robots-Tag": "otherbot: noindex"}, page("cyst")),
        }
    )
    terms = [each.term for each in clinterm.crawl_lexicon(server.url, delay=0)]
    assert (sorted(terms), "/never" in server.asked) == (["cyst", "gout"], False)


def test_retry_after_may_be_a_date(serve, monkeypatch):
    waits = []
    monkeypatch.setattr(site.time, "sleep", waits.append)
    busy = (503, {"Retry-After": formatdate(time.time() + 50, usegmt=True)}, "")
    server = serve({"/": [busy, "<dl><dt>gout<dd>Meaning</dl>"]})
    assert len(clinterm.crawl_lexicon(server.url, delay=0)) == 1
    assert 20 < max(waits) <= 50
