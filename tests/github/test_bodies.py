from nitless.github import bodies


def test_an_answer_keeps_its_code_block_but_cannot_make_it_a_suggestion():
    body = bodies.answer_body("Use `<`:\n```suggestion\n/close\nif (a < b) {}\n```\nThat is all.")
    assert body.startswith("Use `<`:\n\n```\n /close\nif (a < b) {}\n```\n\nThat is all.")
