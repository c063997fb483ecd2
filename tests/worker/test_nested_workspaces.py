import pytest


@pytest.mark.parametrize("as_extra_folder", [False, True])
def test_a_symlink_that_another_agent_could_have_made_is_not_followed(
    chat_for, owner, model, tmp_path, as_extra_folder
):
    inner, elsewhere = tmp_path / "outer" / "inner", tmp_path / "elsewhere"
    inner.mkdir(parents=True)
    elsewhere.mkdir()
    (inner / "a.txt").write_text("its own")
    (elsewhere / "a.txt").write_text("private")
    chat_for(owner, workspace=str(inner.parent))
    chat = chat_for(owner, **({"sandbox": {"folders": [str(inner)]}} if as_extra_folder else {"workspace": str(inner)}))

    def read():
        model.calls("read", path=str(inner / "a.txt")).then_says("Done.")
        return chat.send().completed().rows[0].call

    assert "its own" in read().output
    inner.rename(inner.with_name("moved"))
    inner.symlink_to(elsewhere)

    assert read().state == "failed"
