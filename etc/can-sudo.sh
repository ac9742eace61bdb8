#!/bin/sh
# Succeeds if sudo gives us root, asking for a password only where someone can type it.
command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }
