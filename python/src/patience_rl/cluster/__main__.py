from patience_rl.cluster.cli import main

main()
