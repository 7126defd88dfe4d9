# From llvm-objdump's listing, prints the loop over a chunk's blocks as input for llvm-mca. That is the
# shortest loop, in a function whose name matches `name`, with seven rounds' worth of lines that match `vector`.
function number(hex,    i, value) {
    for (i = 1; i <= length(hex); i++) value = 16 * value + index("0123456789abcdef", substr(hex, i, 1)) - 1
    return value
}
/^[0-9a-f]+ <.*>:$/ { is_inside = $0 ~ name }
is_inside && /^ *[0-9a-f]+:/ {
    line_at[number(substr($1, 1, length($1) - 1))] = ++lines
    $1 = ""
    sub(/ (# |\/\/ ).*/, "")
    vectors[lines] = vectors[lines - 1] + ($0 ~ vector)
    if (match($0, /0x[0-9a-f]+ <.*/)) {
        target = substr($0, RSTART + 2)
        sub(/ .*/, "", target)
        start = line_at[number(target)]
        $0 = substr($0, 1, RSTART - 1) "again"
        if (start && vectors[lines] - vectors[start] > 500 && (!last || lines - start < last - first)) {
            first = start
            last = lines
        }
    }
    text[lines] = $0
}
END {
    if (!last) {
        print "no loop was found in " name >"/dev/stderr"
        exit 1
    }
    print "again:"
    for (line = first; line <= last; line++) print text[line]
}
