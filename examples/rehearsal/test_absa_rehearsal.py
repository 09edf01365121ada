from absakit.testing import check


def test_it_keeps_the_contract():
    check("rehearsal", kind="curriculum")
