#!/bin/sh
# Installs Chromium if there is none: Debian's where we may, otherwise Playwright's own.
for name in chromium chromium-browser google-chrome; do
    command -v "$name" >/dev/null && exit 0
done
if [ "$(id -u)" = 0 ] && [ "$(. /etc/os-release 2>/dev/null && echo "$ID")" = debian ]; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
else
    "$1" -m playwright install chromium
fi
