# Adds up the TAP on the guests' consoles. A program that dies, or a guest that stops early, is a failure too.

function fail(what) {
    failed++
    print "FAILED  " guest " " what
    printf "%s", notes
    notes = ""
}

{ sub(/\r$/, ""); guest = FILENAME; sub(/\/[^\/]*$/, "", guest); sub(/.*\//, "", guest) }

/^# begin / { program = $3; planned = seen = failures = 0; notes = reason = ""; next }
/^1\.\.[0-9]+/ { planned += substr($1, 4); next }
/^(not )?ok [0-9]+ # SKIP/ {
    seen++; skipped++
    print "skipped " guest " " program ": " (reason ? reason : $NF)
    notes = reason = ""
    next
}
/^ok [0-9]+/ { seen++; passed++; notes = ""; explaining = 0; next }
/^not ok [0-9]+/ { seen++; failures++; fail(program ": " $NF); explaining = 1; next }
/^# skipped / { reason = substr($0, 11); next }
/^# end / {
    if (seen != planned || !seen || ($4 != 0 && !failures))
        fail(program ": exit status " $4 " after " seen " of " planned " tests")
    explaining = 0
    next
}
/^# guest finished/ { finished[FILENAME] = 1; next }
explaining && /^# / && !/^# (not )?ok / { print "        " $0; next }
{ notes = notes "        " $0 "\n" }

END {
    for (i = 1; i < ARGC; i++) {
        guest = ARGV[i]
        if (!(guest in finished))
            fail("ends before the last test")
    }
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
    exit failed > 0 || passed == 0
}
