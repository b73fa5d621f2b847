//! Machines that are network namespaces, joined by a bridge with no route out, and what can befall them.

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::usage::Process;

/// Set in the copy of this program that runs in the namespaces.
const ISOLATED: &str = "LOAM_STRESS_ISOLATED";
/// The bots' own address, on the bridge.
const PLAYERS_IP: &str = "10.77.0.1";
/// It holds all machines' addresses, and is more specific than the route to them.
const PEERS: &str = "10.77.0.0/25";

/// One program on a machine of its own. Dropping it kills the program.
pub(super) struct Machine {
    pub(super) name: String,
    pub(super) ip: String,
    /// The program's data. Its log lies beside it.
    pub(super) dir: PathBuf,
    pub(super) command: Vec<String>,
    child: Option<Child>,
    fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Killed,
    /// Killed, and its disk is gone.
    Destroyed,
    Paused,
    /// Its cable is pulled.
    CutOff,
    /// Players still reach it, but no other machine does.
    Partitioned,
}

/// Starts this program afresh in namespaces of its own, unless it is there. Needs no privileges.
pub(crate) fn isolate() -> Result<()> {
    if std::env::var_os(ISOLATED).is_some() {
        run("mount -t tmpfs none /run")?;
        run("ip link set lo up")?;
        run("ip link add bridge type bridge")?;
        run(&format!("ip address add {PLAYERS_IP}/24 dev bridge"))?;
        return run("ip link set bridge up");
    }
    let mut command = Command::new("unshare");
    command
        .args(["--map-root-user", "--net", "--mount"])
        .arg(std::env::current_exe()?)
        .args(std::env::args_os().skip(1));
    // Debian keeps some of the tools out of a user's path.
    command
        .env(ISOLATED, "1")
        .env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default()));
    #[cfg(unix)]
    let failure = std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    let failure = std::io::Error::from(std::io::ErrorKind::Unsupported);
    Err(failure).context("cannot run unshare")
}

impl Machine {
    /// `host` is the last number of its address.
    pub(super) fn new(name: &str, host: u8, root: &Path) -> Result<Self> {
        let ip = format!("10.77.0.{host}");
        for line in [
            format!("ip netns add {name}"),
            format!("ip link add name {name} type veth peer name eth0 netns {name}"),
            format!("ip link set dev {name} master bridge up"),
            format!("ip -n {name} address add {ip}/24 dev eth0"),
            format!("ip -n {name} link set eth0 up"),
            format!("ip -n {name} link set lo up"),
            format!("ip -n {name} route add {PLAYERS_IP}/32 dev eth0"),
        ] {
            run(&line)?;
        }
        Ok(Self {
            name: name.to_owned(),
            ip,
            dir: root.join(name),
            command: Vec::new(),
            child: None,
            fault: None,
        })
    }

    /// Call on the main thread: the program is killed when the calling thread ends.
    pub(super) fn start(&mut self) -> Result<()> {
        std::fs::create_dir_all(&self.dir)?;
        let log = File::options().create(true).append(true).open(self.log_file())?;
        let mut command = Command::new("ip");
        command
            .args(["netns", "exec", &self.name, "setpriv", "--pdeathsig", "KILL"])
            .args(&self.command)
            .current_dir(&self.dir);
        // The kernel would wake a paused program whose group's parent shell has ended.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        self.child =
            Some(command.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log).spawn()?);
        Ok(())
    }

    pub(super) fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log_file()).unwrap_or_default()).into_owned()
    }

    pub(super) fn cpu_s(&self) -> Result<f64> {
        Process(self.child.as_ref().context("it does not run")?.id()).cpu_s()
    }

    pub(super) fn is_healthy(&self) -> bool {
        self.fault.is_none()
    }

    /// Fails if the program has ended by itself.
    pub(super) fn check_running(&mut self) -> Result<()> {
        let status = self.child.as_mut().map(Child::try_wait).transpose()?.flatten();
        status.map_or(Ok(()), |it| {
            anyhow::bail!(
                "{} has ended with {it}: {}",
                self.name,
                self.log().lines().last().unwrap_or_default()
            )
        })
    }

    pub(super) fn suffer(&mut self, fault: Fault) -> Result<()> {
        self.fault = Some(fault);
        match fault {
            Fault::Killed => self.kill(),
            Fault::Destroyed => self.kill().and_then(|()| Ok(std::fs::remove_dir_all(&self.dir)?)),
            Fault::Paused => self.signal("STOP"),
            Fault::CutOff => run(&format!("ip link set dev {} nomaster", self.name)),
            Fault::Partitioned => run(&format!("ip -n {} route add blackhole {PEERS}", self.name)),
        }
    }

    pub(super) fn recover(&mut self) -> Result<()> {
        match self.fault.take() {
            None => Ok(()),
            Some(Fault::Killed | Fault::Destroyed) => self.start(),
            Some(Fault::Paused) => self.signal("CONT"),
            Some(Fault::CutOff) => run(&format!("ip link set dev {} master bridge", self.name)),
            Some(Fault::Partitioned) => {
                run(&format!("ip -n {} route del blackhole {PEERS}", self.name))
            }
        }
    }

    /// Asks the program to end, and waits for that.
    pub(super) fn stop(&mut self) -> Result<()> {
        self.signal("TERM")?;
        self.fault = Some(Fault::Killed);
        let status = self.child.take().context("it does not run")?.wait()?;
        ensure!(status.success(), "{} has ended with {status}", self.name);
        Ok(())
    }

    fn kill(&mut self) -> Result<()> {
        if let Some(mut child) = self.child.take() {
            child.kill()?;
            child.wait()?;
        }
        Ok(())
    }

    fn signal(&self, name: &str) -> Result<()> {
        let kill = format!("kill -{name} {}", self.child.as_ref().context("it does not run")?.id());
        ensure!(Command::new("sh").args(["-c", &kill]).status()?.success(), "{kill} has failed");
        Ok(())
    }

    fn log_file(&self) -> PathBuf {
        self.dir.with_extension("log")
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        _ = self.kill();
    }
}

fn run(line: &str) -> Result<()> {
    let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let output = Command::new(program)
        .args(arguments.split(' '))
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
