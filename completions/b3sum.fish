complete -c b3sum -s a -l algorithm -d 'blake3 (default), blake2b, sha256, or another' -r -f -a "blake3\t''
blake2b\t''
blake2s\t''
blake2bp\t''
blake2sp\t''
blake224\t''
blake256\t''
blake384\t''
blake512\t''
sha224\t''
sha256\t''
sha384\t''
sha512\t''
sha1\t''
md5\t''
crc32\t''"
complete -c b3sum -s l -l length -d 'The digest\'s length in bytes' -r
complete -c b3sum -s o -l output -d 'Write the list to FILE, but only on success' -r -F
complete -c b3sum -l tee -d 'Copy the one input to FILE while it is hashed' -r -F
complete -c b3sum -l as -d 'With --verify, the one FILE was published as NAME' -r -f
complete -c b3sum -l signed-by -d 'Require a signature by a public key in KEYS' -r -F
complete -c b3sum -l signature -d 'With --signed-by, FILE is a signature that lies elsewhere' -r -F
complete -c b3sum -l expect -d 'Compare one input with DIGEST' -r -f
complete -c b3sum -l only -d 'Check only this file or folder; repeatable' -r -F
complete -c b3sum -l audit -d 'Also report missing, new and moved files under DIR' -r -f -a "(__fish_complete_directories)"
complete -c b3sum -l convert -d 'Write a new line to NEW for each file that verifies' -r -F
complete -c b3sum -l strip-prefix -d 'Take this folder off the front of each name in a list' -r -f -a "(__fish_complete_directories)"
complete -c b3sum -l update -d 'Make LIST, or add what is new or has moved' -r -F
complete -c b3sum -l scrub -d 'With --update, also reread files, to find rot' -r
complete -c b3sum -l time-limit -d 'With --update, start no file after this time' -r
complete -c b3sum -l accept-edits -d 'Take the new digests of files that look edited; repeatable' -r
complete -c b3sum -l accept -d 'Take this file, or folder, as it is now; repeatable' -r -F
complete -c b3sum -l restore-from -d 'With -c, get failed files back from DIR' -r -f -a "(__fish_complete_directories)"
complete -c b3sum -s C -l directory -d 'Take the files to hash or check from DIR' -r -f -a "(__fish_complete_directories)"
complete -c b3sum -l exclude -d 'Leave out names or paths that match; repeatable' -r
complete -c b3sum -l files-from -d 'Read more names from FILE, one to a line' -r -F
complete -c b3sum -l files0-from -d 'Read more names from FILE, each ended by a NUL' -r -F
complete -c b3sum -l progress -d 'Show progress: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3sum -l color -d 'Colour verdicts: auto (default), always or never' -r -f -a "auto\t''
always\t''
never\t''"
complete -c b3sum -l key-file -d 'Use the keyed mode, and read the key from PATH' -r -F
complete -c b3sum -l key-format -d 'How the key is written: raw (default) or hex' -r -f -a "raw\t''
hex\t''"
complete -c b3sum -l derive-key -d 'Use BLAKE3\'s key derivation mode with this context' -r -f
complete -c b3sum -l num-threads -d 'The most threads to use (default: one for each core)' -r
complete -c b3sum -l bits -d 'The digest\'s length in bits' -r
complete -c b3sum -l seek -d 'Start the digest at this byte of BLAKE3\'s output' -r
complete -c b3sum -l salt -d 'The salt; for BLAKE2 it is padded with zeros' -r
complete -c b3sum -l personal -d 'BLAKE2\'s personalisation, padded with zeros' -r
complete -c b3sum -l fanout -d 'The tree\'s fanout (default 2; 0 is unlimited)' -r
complete -c b3sum -l depth -d 'The tree\'s greatest depth (default 255)' -r
complete -c b3sum -l leaf-size -d 'The bytes in a leaf (default 4096; 0 is unlimited)' -r
complete -c b3sum -s r -l recursive -d 'Hash the files under each folder, in sorted order'
complete -c b3sum -l sidecar -d 'Write each file\'s line to FILE.b3, beside it'
complete -c b3sum -l dirhash -d 'Give each folder one digest'
complete -c b3sum -l manifest -d 'With --dirhash, print what the digest is of'
complete -c b3sum -l verify -d 'Check each FILE by the lists or signatures beside it'
complete -c b3sum -l passthrough -d 'With --expect, copy the input to stdout once verified'
complete -c b3sum -s c -l check -d 'Read sum lists from the FILEs and check them'
complete -c b3sum -l ignore-missing -d 'With -c, pass over files that do not exist'
complete -c b3sum -s w -l warn -d 'Report every malformed line, with its place'
complete -c b3sum -l strict -d 'Fail on malformed lines (b3sum always does)'
complete -c b3sum -l status -d 'Print no results; the exit status tells'
complete -c b3sum -l prune -d 'Drop the entries of files that are gone'
complete -c b3sum -l dry-run -d 'Say what an update or a restore would do, and write nothing'
complete -c b3sum -l diff -d 'Compare two folders, two lists, or one of each'
complete -c b3sum -l gitignore -d 'Leave out .git, and what .gitignore files ignore'
complete -c b3sum -s L -l follow -d 'Follow symbolic links inside folders'
complete -c b3sum -s q -l quiet -d 'Print no OK lines, and no notes if all is well'
complete -c b3sum -l tag -d 'Write BSD-style lines: BLAKE3 (FILE) = DIGEST'
complete -c b3sum -l no-names -d 'Leave out the file names'
complete -c b3sum -l json -d 'Write one JSON object a line'
complete -c b3sum -l base64 -d 'Write digests in base64'
complete -c b3sum -l raw -d 'Write one input\'s digest as bytes'
complete -c b3sum -s z -l zero -d 'End lines with NUL, and do not escape names'
complete -c b3sum -s b -l binary -d 'Mark names with *; files are read the same way'
complete -c b3sum -s t -l text -d 'Do not mark names (default)'
complete -c b3sum -l keyed -d 'Use the keyed mode, and read the key from stdin'
complete -c b3sum -l no-cache -d 'Read from the device, and leave the page cache as it was'
complete -c b3sum -l no-mmap -d 'Read files; never map them into memory'
complete -c b3sum -l self-test -d 'Test each back end against known answers'
complete -c b3sum -l benchmark -d 'Measure each algorithm and back end'
complete -c b3sum -l tree -d 'Use the tree mode of BLAKE2b or BLAKE2s'
complete -c b3sum -s h -l help -d 'Print help (see more with \'--help\')'
complete -c b3sum -s V -l version -d 'Print version'
