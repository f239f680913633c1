#!/bin/sh
# The agent tab, on our own screen model.
set -eu
. "$(dirname "$0")/lib.sh"
needs ps
needs_sandbox bwrap # under Landlock a warning takes the place of the welcome

# shellcheck source=cases/agent-tab.sh
. "$SOURCE/testscripts/cases/agent-tab.sh"
