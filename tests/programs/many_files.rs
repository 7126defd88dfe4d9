//! The short ways that many files take, and many threads, give what the careful way gives.

use crate::sandbox::{Sandbox, noise};

/// 600 small files under `t`, listed by one thread in `L` while they are too young for the short way.
fn tree() -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..600 {
        let len = if number % 97 == 0 { (256 << 10) + number % 3 - 1 } else { number * 7 % 3000 };
        sandbox.write(format!("t/{}/{:02}", number / 50, number % 50), noise(len));
    }
    sandbox.shell("b3sum -r t --num-threads 1 >L").exits(0);
    sandbox
}

fn settled_tree() -> Sandbox {
    let sandbox = tree();
    std::thread::sleep(std::time::Duration::from_millis(4100));
    sandbox
}

#[test]
fn settled_files_have_the_same_digests_and_a_fifo_among_them_waits_for_its_turn() {
    let sandbox = settled_tree();
    for threads in [1, 2, 32] {
        sandbox.shell(&format!("b3sum -r t --num-threads {threads} | cmp - L")).exits(0);
        // Had the FIFO been opened early, its writer would be gone by its turn.
        let script = format!(
            "rm -f slow fifo; mkfifo slow fifo; {{ sleep 0.5; cat a >slow; }} & cat b >fifo &
            {{ b3sum <a | sed s/-$/slow/; head -300 L; b3sum <b | sed s/-$/fifo/; b3sum /proc/version; tail -300 L; }} >M
            b3sum -c M --num-threads {threads} | grep -c OK"
        );
        sandbox.shell(&script).exits(0).prints("603\n");
    }
}

#[test]
#[ignore = "needs strace"]
fn it_works_where_the_newer_system_calls_are_refused() {
    let sandbox = settled_tree();
    for refused in ["close_range", "openat2", "close_range,openat2,prctl,preadv2,unshare,io_uring_setup"] {
        for error in ["ENOSYS", "EPERM"] {
            let b3sum = format!("strace -f -o calls -e inject={refused}:error={error} b3sum --num-threads 4");
            let script = format!(
                "ulimit -n 40; {b3sum} -r t | cmp - L && grep -q INJECTED calls && {b3sum} -c L | grep -c OK"
            );
            sandbox.shell(&script).exits(0).prints("600\n");
        }
    }
}

#[test]
#[ignore = "needs strace, and a folder for temporary files that takes reads which may not wait"]
fn a_settled_file_takes_one_stat_which_notices_a_change_during_the_read() {
    let sandbox = settled_tree();
    for old_kernel in ["", "-e inject=openat2:error=ENOSYS"] {
        let script =
            format!("strace -f -o calls {old_kernel} b3sum -r t >/dev/null; grep -c 'stat[a-z]*(' calls");
        let stats: u32 = sandbox.shell(&script).text().trim().parse().unwrap();
        assert!((600..900).contains(&stats), "{stats} with {old_kernel:?}");
    }
    let in_disguise = "touch -r t/3/20 time; printf X 1<>t/3/20; touch -r time t/3/20";
    let script = format!(
        "rm calls; strace -f -o calls -P t/3/20 -e inject=preadv2:delay_exit=1000000:when=1 b3sum -c L -q &
        until grep -qs DELAYED calls; do sleep 0.01; done; {in_disguise}; wait $!"
    );
    sandbox.shell(&script).exits(1).prints("t/3/20: FAILED\n");
}

#[test]
fn many_threads_walk_in_the_same_order() {
    let script = "for n in {1..900}; do echo u/$((n % 30))/$n; done | xargs mkdir -p
        for d in u/* u/*/*; do echo $d >$d/f; done; echo '1*/' >u/7/.gitignore
        for flags in '-r' '-r --gitignore' '-r --exclude 2*' --dirhash; do
            set -f; cmp <(b3sum $flags u --num-threads 1) <(b3sum $flags u --num-threads 32) || exit
        done; b3sum -r u --num-threads 32 | wc -l";
    Sandbox::new().shell(script).exits(0).prints("931\n");
}

#[test]
fn a_restore_does_and_says_the_same_on_any_number_of_threads() {
    let sandbox = tree();
    let damage = "mkdir one two; cp -a t one; cp -a t two; chmod 750 one/t/4; head -3 L >>L
        printf X 1<>one/t/1/10; rm one/t/2/1? {one,two}/t/3/10; mv two/t/5/30 two/30; rm one/t/5/30
        rm -r {one,two}/t/7; printf X 1<>one/t/8/10; cp one/t/8/10 two/t/8/10";
    sandbox.shell(damage).exits(0);
    let restore = |limit: u32, threads: u32| {
        sandbox.shell(&format!(
            "rm -rf new; mkdir -p new/t/9; cp -a t/9/2? new/t/9; ln -s nowhere new/t/9/40; ulimit -n {limit}
            b3sum -c L -C new --restore-from one --restore-from two --num-threads {threads}; echo $?
            find new -type f -printf '%p %m %T@\n' -o -printf '%p %m\n' | sort; diff -rq t new/t"
        ))
    };
    let expected = restore(1024, 1);
    assert_eq!(expected.text().matches("RESTORED").count(), 600 - 50 - 10 - 3, "{}", expected.stderr);
    assert!(expected.text().contains("new/t/4 750\n") && !expected.text().contains("new/t/7"));
    for (limit, threads) in [(1024, 2), (1024, 32), (256, 32), (24, 32)] {
        assert_eq!(restore(limit, threads), expected, "{limit}, {threads}");
    }
}

/// Runs a restore into `w` on 1 thread and on 32, after `pad`, which is restored alone, as it settles the algorithm.
fn restored_alike(prepare: &str, entries: &str, then: &str) -> String {
    let [one, many] = [1, 32].map(|threads| {
        let script = format!(
            "mkdir one two w; echo pad >one/pad; {prepare}; entry() {{ (cd $1; b3sum \"${{@:2}}\"); }}
            {{ entry one pad; {entries}; }} >L
            b3sum -c L -C w --restore-from one --restore-from two --num-threads {threads}; echo $?; cd w; {then}"
        );
        Sandbox::new().shell(&script)
    });
    assert_eq!(one, many);
    one.text()
}

#[test]
fn of_entries_that_conflict_the_first_is_restored() {
    let file_and_folder = restored_alike(
        "echo 1 >one/b; mkdir two/b; echo 2 | tee two/b/{1,2}",
        "entry one b; entry two b/1 b/2",
        "cat b",
    );
    assert!(file_and_folder.ends_with("\n1\n1\n"), "{file_and_folder}");
    let through_a_link = restored_alike(
        "mkdir one/{real,ln} w/real; ln -s real w/ln; echo 1 | tee one/real/{1,2}; echo 2 | tee one/ln/{1,2}",
        "entry one real/1 real/2 ln/1 ln/2",
        "cat real/*",
    );
    assert!(through_a_link.ends_with("ln/2: FAILED\n1\n1\n1\n"), "{through_a_link}");
}

#[test]
fn a_folder_gets_no_rights_from_a_copy_that_was_of_no_use() {
    let prepare = "mkdir -m 755 one/p; mkdir -m 700 two/p; echo secret | tee one/p/1 two/p/{2,3}";
    let printed =
        restored_alike(prepare, "entry one p/1; echo rot >one/p/1; entry two p/2 p/3", "stat -c %a p");
    assert!(printed.ends_with("p/3: RESTORED from two\n1\n700\n"), "{printed}");
}

#[test]
fn a_folder_s_digest_is_checked_after_its_files_are_back() {
    let printed =
        restored_alike("mkdir one/d; cp a b one/d", "entry one d/a d/b; entry one --dirhash d", ":");
    assert!(printed.ends_with("d/: OK\n0\n"), "{printed}");
}

#[test]
fn a_restored_file_s_line_does_not_wait_for_a_piped_list() {
    let script = "mkdir w; { head -9 L; until [[ $(grep -c RESTORED out) == 9 ]]; do sleep 0.01; done; } |
        b3sum -c -C w --restore-from . >out";
    tree().write("out", "").shell(script).exits(0);
}

#[test]
fn a_descriptor_s_name_among_many_files_is_the_callers_descriptor() {
    let script = "b3sum --no-names t/*/* /dev/fd/5 /proc/thread-self/fd/5 t/0/* 5<a | sed -n 601,602p";
    tree().shell(script).exits(0).prints("@\n@\n");
}

#[test]
#[ignore = "needs strace"]
fn a_signal_leaves_no_draft_of_a_folder() {
    let script = "mkdir w; strace -f -o /dev/null -e inject=mkdirat:signal=TERM:when=1 -e inject=fchmod:delay_enter=200000 \
        b3sum -c L -C w --restore-from . -q; echo $?; find w -name '.b3sum-*'";
    tree().shell(script).prints("143\n");
}
