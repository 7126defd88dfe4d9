
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'b3tree' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'b3tree'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'b3tree' {
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('hash', 'hash', [CompletionResultType]::ParameterValue, 'Print the hash of each input')
            [CompletionResult]::new('encode', 'encode', [CompletionResultType]::ParameterValue, 'Write a file''s tree, with or without its content, and print its hash')
            [CompletionResult]::new('decode', 'decode', [CompletionResultType]::ParameterValue, 'Write content out, each part only after it has verified')
            [CompletionResult]::new('slice', 'slice', [CompletionResultType]::ParameterValue, 'Cut out what is needed to verify one range')
            [CompletionResult]::new('decode-slice', 'decode-slice', [CompletionResultType]::ParameterValue, 'Verify a slice and write its range out')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Print every damaged range of a file, as START:COUNT')
            [CompletionResult]::new('repair', 'repair', [CompletionResultType]::ParameterValue, 'Mend a file''s damaged ranges from another copy')
            [CompletionResult]::new('update', 'update', [CompletionResultType]::ParameterValue, 'Update a tree after edits, and print the new hash')
            [CompletionResult]::new('part', 'part', [CompletionResultType]::ParameterValue, 'Hash one range of a file, and print a record of it for join')
            [CompletionResult]::new('join', 'join', [CompletionResultType]::ParameterValue, 'Print the hash of a file from the records of all its parts')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'b3tree;hash' {
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;encode' {
            [CompletionResult]::new('--outboard', '--outboard', [CompletionResultType]::ParameterName, 'Where to write the tree alone')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;decode' {
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--outboard', '--outboard', [CompletionResultType]::ParameterName, 'The tree, if INPUT is the content alone')
            [CompletionResult]::new('--start', '--start', [CompletionResultType]::ParameterName, 'The first byte to write')
            [CompletionResult]::new('--count', '--count', [CompletionResultType]::ParameterName, 'The most bytes to write')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;slice' {
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--outboard', '--outboard', [CompletionResultType]::ParameterName, 'The tree, if INPUT is the content alone')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;decode-slice' {
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;verify' {
            [CompletionResult]::new('--outboard', '--outboard', [CompletionResultType]::ParameterName, 'Its tree')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;repair' {
            [CompletionResult]::new('--outboard', '--outboard', [CompletionResultType]::ParameterName, 'Its tree')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'Another copy of the content')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;update' {
            [CompletionResult]::new('--outboard', '--outboard', [CompletionResultType]::ParameterName, 'Its tree')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'The size of a leaf: a power of two from 1K to 4M')
            [CompletionResult]::new('--range', '--range', [CompletionResultType]::ParameterName, 'Hash only this range, and trust the rest; repeatable. 0:0 says that only the end changed')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;part' {
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'The K-th of N ranges of about the same size, from 1')
            [CompletionResult]::new('--range', '--range', [CompletionResultType]::ParameterName, 'This range, clipped to the end of the file')
            [CompletionResult]::new('--offset', '--offset', [CompletionResultType]::ParameterName, 'Where in the whole file the piece starts')
            [CompletionResult]::new('--size', '--size', [CompletionResultType]::ParameterName, 'The size of the whole file that the piece is from')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;join' {
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--ignore-times', '--ignore-times', [CompletionResultType]::ParameterName, 'Join records whose times differ, as those from copies that lost their times do')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Write nothing on stderr if all is well')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'b3tree;help' {
            [CompletionResult]::new('hash', 'hash', [CompletionResultType]::ParameterValue, 'Print the hash of each input')
            [CompletionResult]::new('encode', 'encode', [CompletionResultType]::ParameterValue, 'Write a file''s tree, with or without its content, and print its hash')
            [CompletionResult]::new('decode', 'decode', [CompletionResultType]::ParameterValue, 'Write content out, each part only after it has verified')
            [CompletionResult]::new('slice', 'slice', [CompletionResultType]::ParameterValue, 'Cut out what is needed to verify one range')
            [CompletionResult]::new('decode-slice', 'decode-slice', [CompletionResultType]::ParameterValue, 'Verify a slice and write its range out')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Print every damaged range of a file, as START:COUNT')
            [CompletionResult]::new('repair', 'repair', [CompletionResultType]::ParameterValue, 'Mend a file''s damaged ranges from another copy')
            [CompletionResult]::new('update', 'update', [CompletionResultType]::ParameterValue, 'Update a tree after edits, and print the new hash')
            [CompletionResult]::new('part', 'part', [CompletionResultType]::ParameterValue, 'Hash one range of a file, and print a record of it for join')
            [CompletionResult]::new('join', 'join', [CompletionResultType]::ParameterValue, 'Print the hash of a file from the records of all its parts')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'b3tree;help;hash' {
            break
        }
        'b3tree;help;encode' {
            break
        }
        'b3tree;help;decode' {
            break
        }
        'b3tree;help;slice' {
            break
        }
        'b3tree;help;decode-slice' {
            break
        }
        'b3tree;help;verify' {
            break
        }
        'b3tree;help;repair' {
            break
        }
        'b3tree;help;update' {
            break
        }
        'b3tree;help;part' {
            break
        }
        'b3tree;help;join' {
            break
        }
        'b3tree;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
