from cardd.server.cli import main

main()
