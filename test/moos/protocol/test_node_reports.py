import json
import math

from hypothesis import given
from hypothesis import strategies as st

from usv_dnn_supervisor.moos.protocol.node_reports import parse_alert_range, parse_node_report

KEYS = ("X", "Y", "LAT", "LON", "SPD", "HDG")


@given(st.lists(st.floats(-1e6, 1e6), min_size=6, max_size=6), st.permutations(range(8)))
def test_both_forms_give_the_same_in_any_order(numbers, order):
    pairs = [("NAME", "abe"), ("MODE", "MODE@ACTIVE:SURVEYING"), *zip(KEYS, numbers, strict=True)]
    pairs = [pairs[at] for at in order]
    plain = ", ".join(f"{key.lower()} = {value}" for key, value in pairs)
    assert parse_node_report(plain) == ("abe", *numbers)
    assert parse_node_report(json.dumps(dict(pairs))) == ("abe", *numbers)


@given(st.text('{}":=,. NAMEXY1e-', max_size=60))
def test_any_text_gives_a_named_vessel_or_nothing(text):
    report = parse_node_report(text)
    assert report is None or (report.name and not any(map(math.isinf, report[1:])))
    assert math.isnan(parse_alert_range(text))
