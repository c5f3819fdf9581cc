"""The dashboard for Panel's own server. Its page can open uploads, but no file by path.

panel serve apps/dashboard.py --address 127.0.0.1
"""

import arowviz

arowviz.Dashboard().servable(title="arowviz")
