from arowviz.cli.main import main

raise SystemExit(main())
