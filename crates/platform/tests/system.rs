//! What every system must do alike. The child processes are copies of this program, each running one ignored test.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tabhand_platform::process::{self, Group, Tethered};
use tabhand_platform::{files, private_file_in, private_folder_in, socket};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

const ROLE: &str = "TABHAND_TEST_ROLE";
const PLACE: &str = "TABHAND_TEST_PLACE";

fn as_role<'a>(command: &'a mut Command, role: &str) -> &'a mut Command {
    command.args(["--exact", "child", "--ignored", "--nocapture", "--"]).env(ROLE, role)
}

fn this(role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    as_role(&mut command, role).stdout(Stdio::null());
    command
}

#[tokio::test]
#[ignore = "the other tests run it"]
async fn child() {
    let (Ok(role), place) = (std::env::var(ROLE), std::env::var(PLACE).unwrap_or_default()) else { return };
    match role.as_str() {
        "owner" => {
            let _held = Tethered::spawn(&std::env::current_exe().unwrap(), |it| _ = as_role(it, "parent")).unwrap();
            std::future::pending().await
        }
        "parent" => _ = this("caller").status(),
        "caller" => _ = std::net::TcpStream::connect(place).unwrap().read(&mut [0]),
        "echo" => {
            let (input, mut output) = debugging_pipe();
            let line = BufReader::new(input).lines().next().unwrap().unwrap();
            writeln!(output, "{}", line.to_uppercase()).unwrap();
        }
        _ => {
            let listener = socket::Listener::inherit(place.as_ref()).unwrap();
            loop {
                if let Ok(mut stream) = listener.accept().await.unwrap().admit().await {
                    _ = stream.write_all(b"hello").await;
                }
            }
        }
    }
}

/// Opens it where Chromium does.
#[expect(unsafe_code, reason = "a descriptor is taken by its number")]
fn debugging_pipe() -> (std::fs::File, std::fs::File) {
    #[cfg(unix)]
    let [input, output] = [3, 4].map(|number| unsafe { std::os::fd::FromRawFd::from_raw_fd(number) });
    #[cfg(windows)]
    let [input, output] = {
        let flag = std::env::args().next_back().unwrap();
        let numbers = flag.strip_prefix("--remote-debugging-io-pipes=").unwrap().split_once(',').unwrap();
        let handles = <[_; 2]>::from(numbers).map(|it| std::ptr::without_provenance_mut(it.parse().unwrap()));
        handles.map(|handle| unsafe { std::os::windows::io::FromRawHandle::from_raw_handle(handle) })
    };
    (input, output)
}

#[tokio::test]
async fn a_browser_gets_its_debugging_pipe() {
    let spawned = Group::chromium(&std::env::current_exe().unwrap(), |command| _ = as_role(command, "echo"));
    let (mut group, output, mut input) = spawned.unwrap();
    input.write_all(b"ping\n").await.unwrap();
    let mut lines = tokio::io::BufReader::new(output).lines();
    assert_eq!(lines.next_line().await.unwrap().as_deref(), Some("PING"));
    assert!(!matches!(lines.next_line().await, Ok(Some(_))), "the pipe ends with the browser");
    group.kill();
}

#[test]
fn a_grandchild_ends_when_its_owner_is_killed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut owner = this("owner").env(PLACE, listener.local_addr().unwrap().to_string()).spawn().unwrap();
    let (mut grandchild, _) = listener.accept().unwrap();
    owner.kill().and_then(|()| owner.wait()).unwrap();
    grandchild.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let end = grandchild.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(end, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{end:?}");
}

#[test]
fn a_server_answers_until_it_is_ended_and_its_file_then_leads_nowhere() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut server, mut greeting) = (folder.path().join("a.sock"), this("server"), String::new());
    server.env(PLACE, &path);
    let id = socket::spawn_server(server, &path).unwrap();
    socket::connect(&path).unwrap().read_to_string(&mut greeting).unwrap();
    assert_eq!(greeting, "hello");
    process::end(id, true);
    let start = Instant::now();
    while socket::connect(&path).is_ok() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never ended");
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(path.exists());
}

#[test]
fn a_private_file_is_kept_and_a_folder_is_locked_until_its_lock_is_dropped() {
    let outer = tempfile::tempdir().unwrap();
    let folder = private_folder_in("a.b", outer.path()).unwrap();
    let mut file = private_file_in(&tempfile::Builder::new(), &folder).unwrap();
    file.write_all(b"secret").unwrap();
    file.persist(folder.join("kept")).unwrap();
    assert_eq!(std::fs::read(folder.join("kept")).unwrap(), b"secret");
    assert_eq!(files::create_private(&folder.join("kept")).unwrap_err().kind(), std::io::ErrorKind::AlreadyExists);
    assert!(files::free_bytes(&folder).unwrap() > 0);

    let lock = files::lock_folder(&folder).unwrap();
    assert!(!files::is_unlocked(&folder));
    drop(lock);
    // Another test's child holds a copy of it between fork and exec.
    files::lock_folder(&folder).unwrap();
}

#[test]
fn a_shell_line_keeps_its_quotes_and_only_windows_has_device_names() {
    let output = process::shell(r#"echo "a  b"&& echo c"#).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).replace(['"', '\r'], ""), "a  b\nc\n");
    let devices = ["nul", "Com1.tar.gz", "console.txt", "com10"].map(files::is_device_name);
    assert_eq!(devices, [cfg!(windows), cfg!(windows), false, false]);
}
