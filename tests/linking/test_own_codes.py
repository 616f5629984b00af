import clinterm
from clinterm.terminology.core import core


def test_a_users_code_wins_over_ours_as_terms_csv_repeats_it(tmp_path):
    terms, local = tmp_path / "terms.csv", tmp_path / "local.csv"
    terms.write_text(f"term,frequency,code,concept\ngout,9,{core().get('gout').code},gout\n")
    local.write_text("term,label,code\ngout,problem,RHEUM:7\n")
    (mention,) = clinterm.tag("He has gout.", lexicons=[terms, local, "builtin"])
    assert (mention["concept"], mention["code"]) == ("gout", "RHEUM:7")
