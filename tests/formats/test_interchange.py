"""HL7 v2, FHIR and CDA."""

import base64
import csv
import json
import zlib

import pytest

import clinterm
from clinterm.base.errors import ClintermError

RTF = rb"{\rtf1\ansi She has no rash.\par Started on folic acid.}"
RTF_TEXT = "She has no rash.\nStarted on folic acid."
PID = "PID|1||9990001^^^NHS^NH~H4471^^^RVH^MR||Quill^Edna||19500102|F"


def b64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def notes(path):
    return [(x.id, *x.columns.values(), x.error or x.text) for x in clinterm.read(path)]


def message(kind, *segments):
    return [rf"MSH|^~\&|LAB|RVH|||202403051200||{kind}|M1|P|2.5", PID, *segments]


def report(*results):
    return "\r".join(message("ORU^R01", "OBR|1|P7|F7|CXR^Chest|||202403040915+0100", *results))


@pytest.mark.parametrize("name", ["a.hl7", "a.txt", "a.dat"])
@pytest.mark.parametrize("end", ["\r", "\n", "\r\n"])
def test_a_batch_of_hl7_messages(put, caplog, name, end):
    lines = [
        r"FHS|^~\&",
        r"BHS|^~\&",
        *message("ORU^R01", "OBR|1||F1|X|||20240301", "OBX|1|TX|R||No effusion.", "OBX|2|TX|R||"),
        "OBX|3|TX|R||Old fracture.",
        "OBR|2||F2|X|||20240302",
        "OBX|1|FT|R||Clear.",
        *message("ADT^A01"),
        *message("MDM^T02", "OBR|1||F9", "TXA|1|DS|TX|20240303||||||||D3^EPR", "OBX|1|ST|N||Well."),
        "BTS|3",
        "FTS|1",
    ]
    assert notes(put(f"in/{name}", end.join(lines)).parent) == [
        ("F1", "H4471", "2024-03-01", "No effusion.\n\nOld fracture."),
        ("F2", "H4471", "2024-03-02", "Clear."),
        ("D3", "H4471", "2024-03-03", "Well."),
    ]
    assert "left out 1 messages with no text" in caplog.text


@pytest.mark.parametrize(
    ("results", "text"),
    [
        (
            [r"OBX|1|FT|R||No mass\.br\A\T\E \H\now\N\ 5\XB5\g\F\\X0D0A\x"],
            "No mass\nA&E now 5µg|\nx",
        ),
        ([r"OBX|1|TX|R||One~WBC 4 x10^9/L in C:\lab\new and \ more"], None),
        (["OBX|1|TX|R||One", "and two||||||F"], "One\nand two"),
        (["OBX|1|TX|R||Gout.||||||W", "OBX|2|TX|R||Acne.||||||C", "NTE|1||Rang."], "Acne.\nRang."),
        (["OBX|1|TX|^Findings||A", "OBX|2|TX|&IMP^Impression||B"], "Findings:\nA\nImpression:\nB"),
        (
            ["OBX|1|NM|1^Sodium||131|mmol/L", "OBX|2|SN|2^CRP||<^5|mg/L", "OBX|3|CE|3^MRSA||N^Nil"],
            "Sodium: 131 mmol/L\nCRP: <5 mg/L\nMRSA: Nil",
        ),
        ([f"OBX|1|ED|R||^TEXT^RTF^Base64^{b64(RTF)}"], RTF_TEXT),
        ([f"OBX|1|ED|R||^AP^^Base64^{b64(x)}" for x in (RTF[:20], RTF[20:])], RTF_TEXT),
        ([f"OBX|1|ED|R||^AP^^Base64^{x}" for x in (b64(RTF)[:21], b64(RTF)[21:])], RTF_TEXT),
        ([f"OBX|1|ED|R||^TEXT^HTML^Hex^{b'<p>A</p>B'.hex()}"], "A\nB"),
        (["OBX|1|FT|R||" + RTF.decode().replace("\\", "\\E\\")], RTF_TEXT),
    ],
)
def test_hl7_results(put, results, text):
    text = text or "One\n" + r"WBC 4 x10^9/L in C:\lab\new and \ more"
    framed = f"\x0b{report(*results)}\r\x1c\r"
    assert notes(put("a.hl7", framed)) == [("F7", "H4471", "2024-03-04", text)]


def test_hl7_that_cannot_be_read_is_named(put, caplog):
    assert "link" in notes(put("a.hl7", report("OBX|1|RP|R||7^PACS")))[0][-1]
    assert "base64" in notes(put("a.hl7", report("OBX|1|ED|R||^AP^PDF^Base64^%%%")))[0][-1]
    both = report("OBX|1|TX|R||Seen.", f"OBX|2|ED|P||^AP^PDF^Base64^{b64('%PDF-1.4')}")
    assert notes(put("a.hl7", both))[0][-1] == "Seen."
    assert "Could not read part of F7" in caplog.text
    with pytest.raises(ClintermError, match="holds no notes"):
        clinterm.read(put("a.hl7", "\r".join(message("ADT^A01"))))


def reference(id, *attachments, **others):
    return {
        "resourceType": "DocumentReference",
        "id": id,
        "description": "A summary of some length that is not the note",
        "subject": {"reference": "Patient/p1"},
        "date": "2024-05-06T23:30:00-05:00",
        "content": [{"attachment": each} for each in attachments],
    } | others


def attached(kind, data):
    return {"contentType": kind, "data": b64(data)}


def cda(body):
    return f"""<?xml version="1.0"?><!-- {"preamble " * 900} -->
    <ClinicalDocument xmlns="urn:hl7-org:v3"><id root="1.2" extension="C5"/>
    <effectiveTime value="20240708101500"/><recordTarget><patientRole><id nullFlavor="NI"/>
    <id root="1.3" extension="H9"/><patient><name>Edna Quill</name></patient></patientRole>
    </recordTarget><component>{body}</component></ClinicalDocument>"""


SECTIONS = """<structuredBody><component><section><title>Problems</title><text><list>
    <item>Gout</item><item><content revised="delete">No </content>Asthma</item></list>
    <table><tbody><tr><td>Pulse</td><td/><td>72</td></tr></tbody></table></text>
    <entry><observation><text>coded again</text></observation></entry>
    <component><section><title>Plan</title><text><paragraph>Rest<br/>Fluids</paragraph></text>
    </section></component></section></component></structuredBody>"""
NARRATIVE = "Problems:\nGout\nAsthma\nPulse\t\t72\n\nPlan:\nRest\nFluids"


@pytest.mark.parametrize("form", ["ndjson", "bundle", "indented", "list"])
def test_fhir(put, word, caplog, form):
    letter = word("<w:p><w:r><w:t>From Word.</w:t></w:r></w:p>")
    resources = [
        {"resourceType": "Patient", "id": "p1", "text": {"div": "<div>Edna</div>"}},
        reference("a", attached("application/rtf", RTF), attached("text/plain; x=y", "Plain µg")),
        reference("b", attached("application/msword", letter)),
        reference("c", attached("text/xml", cda(SECTIONS)), context={"period": {"start": "2024"}}),
        reference("d", attached("text/plain", "Wrong chart"), status="entered-in-error"),
        reference("e", {"url": "Binary/elsewhere"}),
        {
            "resourceType": "DiagnosticReport",
            "id": "f",
            "subject": {"identifier": {"value": "H2"}},
            "effectiveDateTime": "2024-01-02",
            "conclusion": "No polyp.",
            "presentedForm": [attached("text/html", "<p>Colon seen.</p>")],
        },
    ]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}
    content = {
        "ndjson": "\n".join(map(json.dumps, resources)),
        "bundle": json.dumps(bundle),
        "indented": json.dumps(bundle, indent=1),
        "list": json.dumps(resources, indent=1),
    }
    read = notes(put("a.ndjson" if form == "ndjson" else "a.json", content[form]))
    assert "never followed" in read.pop(3)[-1]
    assert read == [
        ("a", "p1", "2024-05-06", "Plain µg"),
        ("b", "p1", "2024-05-06", "From Word."),
        ("c", "p1", "", NARRATIVE),
        ("f", "H2", "2024-01-02", "Colon seen.\n\nNo polyp."),
    ]
    assert "1 notes that were withdrawn" in caplog.text


def test_fhir_links_within_a_bundle(put):
    note = reference("a", {"url": "urn:uuid:2"}, subject={"reference": "urn:uuid:1"})
    binary = {"resourceType": "Binary", **attached("text/plain", "Linked.")}
    resources = [note, {"resourceType": "Patient", "id": "p8"}, binary]
    entries = [{"fullUrl": f"urn:uuid:{n}", "resource": x} for n, x in enumerate(resources)]
    path = put("a.json", json.dumps({"resourceType": "Bundle", "entry": entries}))
    assert notes(path) == [("a", "p8", "2024-05-06", "Linked.")]


def test_cda(put):
    def body(data, more=""):
        return f'<nonXMLBody><text representation="B64" {more}>{b64(data)}</text></nonXMLBody>'

    assert notes(put("a.xml", cda(SECTIONS))) == [("C5", "H9", "2024-07-08", NARRATIVE)]
    assert notes(put("a.xml", cda(body(RTF))))[0][-1] == RTF_TEXT
    packed = body(zlib.compress(RTF, wbits=-15), 'compression="DF"')
    assert notes(put("a.xml", cda(packed)))[0][-1] == RTF_TEXT
    assert "well-formed" in notes(put("in/a.xml", cda(SECTIONS)[:-30]).parent)[0][-1]


def test_run_counts_patients_and_shares_none(put, tmp_path):
    path, results = put("a.hl7", report("OBX|1|TX|R||She has asthma.")), tmp_path / "results"
    clinterm.run(path, results)
    (row,) = csv.DictReader((results / "documents.csv").read_text("utf-8-sig").splitlines())
    assert (row["patient"], row["date"]) == ("H4471", "2024-03-04")
    assert [x["patient"] for x in clinterm.find(results, "asthma", patients=True)] == ["H4471"]
    for name in ("report.html", "terms.csv", "concepts.csv"):
        shared = (results / name).read_text("utf-8")
        assert "H4471" not in shared and "2024-03-04" not in shared


def test_deid_keeps_no_patient_date_or_accession_number(put):
    path = put("a.hl7", report("OBX|1|TX|R||She has asthma."))
    (row,) = clinterm.deidentify(path)
    assert dict(row) == {"id": "document-000001", "text": "She has asthma."}
    (row,) = clinterm.deidentify(clinterm.read(path))
    assert not any(each in str(row) for each in ("H4471", "2024"))


def test_a_stray_file_among_messages_costs_no_patient(put):
    for name in ("b", "c"):
        folder = put(f"in/{name}.hl7", report("OBX|1|TX|R||She has asthma.")).parent
    (folder / "a.docx").write_bytes(b"PK\x03\x04 cut off")
    assert [x.columns["patient"] for x in clinterm.read(folder) if x.text] == ["H4471"] * 2
    for name in ("d", "e"):
        (folder / f"{name}.txt").write_text("A covering letter.")
    assert not any(each.columns for each in clinterm.read(folder))
