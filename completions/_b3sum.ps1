
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'b3sum' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'b3sum'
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
        'b3sum' {
            [CompletionResult]::new('-a', '-a', [CompletionResultType]::ParameterName, 'blake3 (default), blake2b, sha256, or another')
            [CompletionResult]::new('--algorithm', '--algorithm', [CompletionResultType]::ParameterName, 'blake3 (default), blake2b, sha256, or another')
            [CompletionResult]::new('-l', '-l', [CompletionResultType]::ParameterName, 'The digest''s length in bytes')
            [CompletionResult]::new('--length', '--length', [CompletionResultType]::ParameterName, 'The digest''s length in bytes')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write the list to FILE, but only on success')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write the list to FILE, but only on success')
            [CompletionResult]::new('--tee', '--tee', [CompletionResultType]::ParameterName, 'Copy the one input to FILE while it is hashed')
            [CompletionResult]::new('--as', '--as', [CompletionResultType]::ParameterName, 'With --verify, the one FILE was published as NAME')
            [CompletionResult]::new('--signed-by', '--signed-by', [CompletionResultType]::ParameterName, 'Require a signature by a public key in KEYS')
            [CompletionResult]::new('--signature', '--signature', [CompletionResultType]::ParameterName, 'With --signed-by, FILE is a signature that lies elsewhere')
            [CompletionResult]::new('--expect', '--expect', [CompletionResultType]::ParameterName, 'Compare one input with DIGEST')
            [CompletionResult]::new('--only', '--only', [CompletionResultType]::ParameterName, 'Check only this file or folder; repeatable')
            [CompletionResult]::new('--audit', '--audit', [CompletionResultType]::ParameterName, 'Also report missing, new and moved files under DIR')
            [CompletionResult]::new('--convert', '--convert', [CompletionResultType]::ParameterName, 'Write a new line to NEW for each file that verifies')
            [CompletionResult]::new('--strip-prefix', '--strip-prefix', [CompletionResultType]::ParameterName, 'Take this folder off the front of each name in a list')
            [CompletionResult]::new('--update', '--update', [CompletionResultType]::ParameterName, 'Make LIST, or add what is new or has moved')
            [CompletionResult]::new('--scrub', '--scrub', [CompletionResultType]::ParameterName, 'With --update, also reread files, to find rot')
            [CompletionResult]::new('--time-limit', '--time-limit', [CompletionResultType]::ParameterName, 'With --update, start no file after this time')
            [CompletionResult]::new('--accept-edits', '--accept-edits', [CompletionResultType]::ParameterName, 'Take the new digests of files that look edited; repeatable')
            [CompletionResult]::new('--accept', '--accept', [CompletionResultType]::ParameterName, 'Take this file, or folder, as it is now; repeatable')
            [CompletionResult]::new('--restore-from', '--restore-from', [CompletionResultType]::ParameterName, 'With -c, get failed files back from DIR')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Take the files to hash or check from DIR')
            [CompletionResult]::new('--directory', '--directory', [CompletionResultType]::ParameterName, 'Take the files to hash or check from DIR')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave out names or paths that match; repeatable')
            [CompletionResult]::new('--files-from', '--files-from', [CompletionResultType]::ParameterName, 'Read more names from FILE, one to a line')
            [CompletionResult]::new('--files0-from', '--files0-from', [CompletionResultType]::ParameterName, 'Read more names from FILE, each ended by a NUL')
            [CompletionResult]::new('--progress', '--progress', [CompletionResultType]::ParameterName, 'Show progress: auto (default), always or never')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'Colour verdicts: auto (default), always or never')
            [CompletionResult]::new('--key-file', '--key-file', [CompletionResultType]::ParameterName, 'Use the keyed mode, and read the key from PATH')
            [CompletionResult]::new('--key-format', '--key-format', [CompletionResultType]::ParameterName, 'How the key is written: raw (default) or hex')
            [CompletionResult]::new('--derive-key', '--derive-key', [CompletionResultType]::ParameterName, 'Use BLAKE3''s key derivation mode with this context')
            [CompletionResult]::new('--num-threads', '--num-threads', [CompletionResultType]::ParameterName, 'The most threads to use (default: one for each core)')
            [CompletionResult]::new('--bits', '--bits', [CompletionResultType]::ParameterName, 'The digest''s length in bits')
            [CompletionResult]::new('--seek', '--seek', [CompletionResultType]::ParameterName, 'Start the digest at this byte of BLAKE3''s output')
            [CompletionResult]::new('--salt', '--salt', [CompletionResultType]::ParameterName, 'The salt; for BLAKE2 it is padded with zeros')
            [CompletionResult]::new('--personal', '--personal', [CompletionResultType]::ParameterName, 'BLAKE2''s personalisation, padded with zeros')
            [CompletionResult]::new('--fanout', '--fanout', [CompletionResultType]::ParameterName, 'The tree''s fanout (default 2; 0 is unlimited)')
            [CompletionResult]::new('--depth', '--depth', [CompletionResultType]::ParameterName, 'The tree''s greatest depth (default 255)')
            [CompletionResult]::new('--leaf-size', '--leaf-size', [CompletionResultType]::ParameterName, 'The bytes in a leaf (default 4096; 0 is unlimited)')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'Hash the files under each folder, in sorted order')
            [CompletionResult]::new('--recursive', '--recursive', [CompletionResultType]::ParameterName, 'Hash the files under each folder, in sorted order')
            [CompletionResult]::new('--sidecar', '--sidecar', [CompletionResultType]::ParameterName, 'Write each file''s line to FILE.b3, beside it')
            [CompletionResult]::new('--dirhash', '--dirhash', [CompletionResultType]::ParameterName, 'Give each folder one digest')
            [CompletionResult]::new('--manifest', '--manifest', [CompletionResultType]::ParameterName, 'With --dirhash, print what the digest is of')
            [CompletionResult]::new('--verify', '--verify', [CompletionResultType]::ParameterName, 'Check each FILE by the lists or signatures beside it')
            [CompletionResult]::new('--passthrough', '--passthrough', [CompletionResultType]::ParameterName, 'With --expect, copy the input to stdout once verified')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Read sum lists from the FILEs and check them')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Read sum lists from the FILEs and check them')
            [CompletionResult]::new('--ignore-missing', '--ignore-missing', [CompletionResultType]::ParameterName, 'With -c, pass over files that do not exist')
            [CompletionResult]::new('-w', '-w', [CompletionResultType]::ParameterName, 'Report every malformed line, with its place')
            [CompletionResult]::new('--warn', '--warn', [CompletionResultType]::ParameterName, 'Report every malformed line, with its place')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Fail on malformed lines (b3sum always does)')
            [CompletionResult]::new('--status', '--status', [CompletionResultType]::ParameterName, 'Print no results; the exit status tells')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Drop the entries of files that are gone')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what an update or a restore would do, and write nothing')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Compare two folders, two lists, or one of each')
            [CompletionResult]::new('--gitignore', '--gitignore', [CompletionResultType]::ParameterName, 'Leave out .git, and what .gitignore files ignore')
            [CompletionResult]::new('-L', '-L ', [CompletionResultType]::ParameterName, 'Follow symbolic links inside folders')
            [CompletionResult]::new('--follow', '--follow', [CompletionResultType]::ParameterName, 'Follow symbolic links inside folders')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no OK lines, and no notes if all is well')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no OK lines, and no notes if all is well')
            [CompletionResult]::new('--tag', '--tag', [CompletionResultType]::ParameterName, 'Write BSD-style lines: BLAKE3 (FILE) = DIGEST')
            [CompletionResult]::new('--no-names', '--no-names', [CompletionResultType]::ParameterName, 'Leave out the file names')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Write one JSON object a line')
            [CompletionResult]::new('--base64', '--base64', [CompletionResultType]::ParameterName, 'Write digests in base64')
            [CompletionResult]::new('--raw', '--raw', [CompletionResultType]::ParameterName, 'Write one input''s digest as bytes')
            [CompletionResult]::new('-z', '-z', [CompletionResultType]::ParameterName, 'End lines with NUL, and do not escape names')
            [CompletionResult]::new('--zero', '--zero', [CompletionResultType]::ParameterName, 'End lines with NUL, and do not escape names')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Mark names with *; files are read the same way')
            [CompletionResult]::new('--binary', '--binary', [CompletionResultType]::ParameterName, 'Mark names with *; files are read the same way')
            [CompletionResult]::new('-t', '-t', [CompletionResultType]::ParameterName, 'Do not mark names (default)')
            [CompletionResult]::new('--text', '--text', [CompletionResultType]::ParameterName, 'Do not mark names (default)')
            [CompletionResult]::new('--keyed', '--keyed', [CompletionResultType]::ParameterName, 'Use the keyed mode, and read the key from stdin')
            [CompletionResult]::new('--no-cache', '--no-cache', [CompletionResultType]::ParameterName, 'Read from the device, and leave the page cache as it was')
            [CompletionResult]::new('--no-mmap', '--no-mmap', [CompletionResultType]::ParameterName, 'Read files; never map them into memory')
            [CompletionResult]::new('--self-test', '--self-test', [CompletionResultType]::ParameterName, 'Test each back end against known answers')
            [CompletionResult]::new('--benchmark', '--benchmark', [CompletionResultType]::ParameterName, 'Measure each algorithm and back end')
            [CompletionResult]::new('--tree', '--tree', [CompletionResultType]::ParameterName, 'Use the tree mode of BLAKE2b or BLAKE2s')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
