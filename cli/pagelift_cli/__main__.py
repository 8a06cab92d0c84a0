from pagelift_cli.main import run

run()
