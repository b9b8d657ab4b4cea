#!/bin/sh
# relay COMMAND...: runs COMMAND, which puts runfabtests.sh in a PID namespace, and makes the
# script's ssh calls for it, out here. Inside, a remote shell would see none of the host's processes,
# and for a user who is not root, no file of root's as root's: ssh then refuses its own configuration.
set -eu
here=${0%/*}

# On the host: a test runs under a time limit, and until its input ends, if it has any.
# shellcheck disable=SC2016
watched='exec 3<&0; timeout -k 5 "$0" sh -c "$1" </dev/null 3<&- & test=$!;'\
' { read -r _ && { read -r _; kill $test; }; } <&3 >/dev/null 2>&1 & watcher=$!;'\
' wait $test; status=$?; kill $watcher 2>/dev/null; exit $status'

# shellcheck disable=SC2317,SC2329
call_host() {
    quoted=$(printf '%s' "$2" | sed "s/'/'\\\\''/g")
    # The script cleans up by killing every process named fi_*, so only its tests see the host's.
    guard="$FENCEPOST_UNSHARE sh -c"
    case $2 in
    *[\ /]kill\ * | *pkill* | *killall*) ;;
    *"$FENCEPOST_FABTESTS_BIN/fi_"*) guard="sh -c '$watched' $FENCEPOST_FABTESTS_SECONDS" ;;
    esac
    if [ -n "${FENCEPOST_REMOTE_SHELL:-}" ]; then
        "$FENCEPOST_REMOTE_SHELL" "$1" "$guard '$quoted'"
    else
        ssh -T -o BatchMode=yes -o ConnectTimeout=10 "$1" "$guard '$quoted'"
    fi
}

# with_status FILE COMMAND...
with_status() {
    file=$1 status=0
    shift
    "$@" || status=$?
    echo $status >"$file"
}

exec 8>&1
with_status "$here/status" env PATH="$here:$PATH" "$@" 9>&1 >&8 8>&- | while read -r call; do
    with_status "$call/status" call_host "$(cat "$call/host")" "$(cat "$call/command")" \
        <"$call/in" >"$call/out" 2>&1 8>&- &
done
exit "$(cat "$here/status")"
