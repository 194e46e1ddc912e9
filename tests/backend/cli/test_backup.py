from backend.cli.main import main
from tests.processes import load_demo


def test_a_backup_moves_the_work_to_postgresql(home, postgresql, tmp_path, monkeypatch, capsys):
    load_demo(home)
    backup = str(tmp_path / "all 100% é.backup")
    assert main(["backup", backup]) == 0
    assert "Memories: 1; units: 40; terms: 0; documents: 0." in capsys.readouterr().err
    with postgresql.database(migrated=False) as url:
        monkeypatch.setenv("RETOUCHE_DATABASE_URL", url)
        assert [main(["restore", backup]), main(["restore", backup])] == [0, 2]
        assert "--replace" in capsys.readouterr().err
        assert main(["memories"]) == 0
        assert "40" in capsys.readouterr().out
