import pickle

import clinterm

TEXTS = ["She has gout and takes Lasix.", "A bad day, with zorbitis."]


def test_a_pipeline_links_alike_after_pickling_and_on_workers(tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text("term,parent\nzorbitis,uveitis\n")
    for options in ({}, {"lexicons": [table], "always_find": True}):
        nlp = clinterm.Pipeline(**options)
        expected = [[span.concept for span in nlp(text).spans] for text in TEXTS]
        assert expected[0] == ["gout", "furosemide"]
        copied = pickle.loads(pickle.dumps(nlp))
        assert [[span.concept for span in copied(text).spans] for text in TEXTS] == expected
    many = clinterm.tag(TEXTS * 3, workers=2, **options)
    assert list(many["concept"]) == [name for names in expected for name in names] * 3
