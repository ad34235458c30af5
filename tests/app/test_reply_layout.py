from app.export.reply_layout import as_html, blocks


def test_only_our_own_markup_counts():
    text = "## Plan\nSee <b>this</b> *now* [1][7]\n- one\n| A | B |\n|---|---|\n| 1 | 2 |"
    assert [block.kind for block in blocks(text)] == ["heading", "paragraph", "bullets", "table"]
    html = as_html(text, lambda number: 'href="#1"' if number == 1 else None)
    assert '&lt;b&gt;this&lt;/b&gt; *now* <a href="#1">[1]</a>[7]' in html


def test_a_step_that_was_left_out_leaves_a_gap():
    html = as_html("1. Open it.\n3. Shut it.", lambda number: None)
    assert 'start="1"' in html and 'start="3"' in html
