# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_b3tree_global_optspecs
    string join \n progress= no-cache quiet num-threads= h/help V/version
end

function __fish_b3tree_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_b3tree_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_b3tree_using_subcommand
    set -l cmd (__fish_b3tree_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c b3tree -n "__fish_b3tree_needs_command" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_needs_command" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_needs_command" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_needs_command" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_needs_command" -s V -l version -d 'Print version'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "hash" -d 'Print the hash of each input'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "encode" -d 'Write a file\'s tree, with or without its content, and print its hash'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "decode" -d 'Write content out, each part only after it has verified'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "slice" -d 'Cut out what is needed to verify one range'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "decode-slice" -d 'Verify a slice and write its range out'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "verify" -d 'Print every damaged range of a file, as START:COUNT'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "repair" -d 'Mend a file\'s damaged ranges from another copy'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "update" -d 'Update a tree after edits, and print the new hash'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "part" -d 'Hash one range of a file, and print a record of it for join'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "join" -d 'Print the hash of a file from the records of all its parts'
complete -c b3tree -n "__fish_b3tree_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c b3tree -n "__fish_b3tree_using_subcommand hash" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand hash" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand hash" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand hash" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand hash" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -l outboard -d 'Where to write the tree alone' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand encode" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l outboard -d 'The tree, if INPUT is the content alone' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l start -d 'The first byte to write' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l count -d 'The most bytes to write' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand decode" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -l outboard -d 'The tree, if INPUT is the content alone' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand slice" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand decode-slice" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand decode-slice" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand decode-slice" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand decode-slice" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand decode-slice" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand decode-slice" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -l outboard -d 'Its tree' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l outboard -d 'Its tree' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l from -d 'Another copy of the content' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand repair" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l outboard -d 'Its tree' -r -F
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l group -d 'The size of a leaf: a power of two from 1K to 4M' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l range -d 'Hash only this range, and trust the rest; repeatable. 0:0 says that only the end changed' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand update" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l shard -d 'The K-th of N ranges of about the same size, from 1' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l range -d 'This range, clipped to the end of the file' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l offset -d 'Where in the whole file the piece starts' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l size -d 'The size of the whole file that the piece is from' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand part" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand join" -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3tree -n "__fish_b3tree_using_subcommand join" -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3tree -n "__fish_b3tree_using_subcommand join" -l ignore-times -d 'Join records whose times differ, as those from copies that lost their times do'
complete -c b3tree -n "__fish_b3tree_using_subcommand join" -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3tree -n "__fish_b3tree_using_subcommand join" -l quiet -d 'Write nothing on stderr if all is well'
complete -c b3tree -n "__fish_b3tree_using_subcommand join" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "hash" -d 'Print the hash of each input'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "encode" -d 'Write a file\'s tree, with or without its content, and print its hash'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "decode" -d 'Write content out, each part only after it has verified'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "slice" -d 'Cut out what is needed to verify one range'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "decode-slice" -d 'Verify a slice and write its range out'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "verify" -d 'Print every damaged range of a file, as START:COUNT'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "repair" -d 'Mend a file\'s damaged ranges from another copy'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "update" -d 'Update a tree after edits, and print the new hash'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "part" -d 'Hash one range of a file, and print a record of it for join'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "join" -d 'Print the hash of a file from the records of all its parts'
complete -c b3tree -n "__fish_b3tree_using_subcommand help; and not __fish_seen_subcommand_from hash encode decode slice decode-slice verify repair update part join help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
