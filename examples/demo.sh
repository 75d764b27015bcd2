#!/bin/sh
# What `make demo` shows: C on a described CPU, and what one added instruction gains.
set -eu
cd "$(dirname "$0")"

show() {
    printf '\n$ %s\n' "$1"
    sh -c "$1" 2>&1
}

show 'targetsmith targets'
show 'targetsmith cc -S queens.c -o - | sed -n "/^place:/,/^.Lfunc_end/p" | head -n 24'
show 'targetsmith run --stats queens.c 2>&1 | head -n 22'

show 'cat extensions/mac.td'
show 'targetsmith run --stats extensions/dot.c 2>&1 | grep -iE "^[^ ]|mac|mul"'
show 'targetsmith run --stats extensions/dot.c --target extensions/mac.td 2>&1 | grep -iE "^[^ ]|mac|mul"'
