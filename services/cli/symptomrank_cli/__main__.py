from symptomrank_cli.main import main

main()
