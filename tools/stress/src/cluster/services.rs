//! Three members of etcd and an S3 store, each on a machine of its own.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::machines::Machine;
use crate::server::program;

const START_TIMEOUT: Duration = Duration::from_secs(60);
const STORE_KEY: &str = "loam";
const STORE_SECRET: &str = "only-in-these-namespaces";

pub(crate) struct Services {
    pub(super) etcd: Vec<Machine>,
    pub(super) store: Machine,
    credentials: PathBuf,
}

impl Services {
    /// Returns once both answer. Call [`isolate`](super::isolate) first.
    pub(crate) fn start(root: &Path) -> Result<Self> {
        for (name, flag, source) in [
            ("etcd", "--version", "Debian's etcd-server"),
            ("weed", "version", "conda-forge's seaweedfs"),
        ] {
            let found =
                Command::new(name).arg(flag).stdout(Stdio::null()).stderr(Stdio::null()).status();
            found.with_context(|| {
                format!("cannot run {name}; install {source}, or use tools/run stress")
            })?;
        }
        let mut etcd: Vec<_> = (1..=3)
            .map(|it| Machine::new(&format!("etcd{it}"), 10 + it, root))
            .collect::<Result<_>>()?;
        let members =
            Vec::from_iter(etcd.iter().map(|it| format!("{}=http://{}:2380", it.name, it.ip)))
                .join(",");
        for member in &mut etcd {
            let Machine { name, ip, .. } = &*member;
            member.command = words(&format!(
                "etcd --name {name} --data-dir data --initial-cluster {members} --listen-peer-urls http://{ip}:2380 \
                 --initial-advertise-peer-urls http://{ip}:2380 --listen-client-urls http://{ip}:2379 \
                 --advertise-client-urls http://{ip}:2379"
            ));
            member.start()?;
        }
        let mut store = Machine::new("store", 20, root)?;
        // It needs a /tmp of its own, where its sockets have fixed names. The program may lie there too.
        let script = format!(
            "exec 3<\"$(command -v weed)\" && mount --bind . /tmp && cd /tmp && \
             AWS_ACCESS_KEY_ID={STORE_KEY} AWS_SECRET_ACCESS_KEY={STORE_SECRET} exec /proc/self/fd/3 mini \
             -dir=. -ip={} -master.telemetry=false -webdav=false -admin.ui=false",
            store.ip
        );
        store.command = vec!["sh".to_owned(), "-c".to_owned(), script];
        store.start()?;
        let credentials = root.join("credentials.toml");
        std::fs::write(
            &credentials,
            format!("store_key = {STORE_KEY:?}\nstore_secret = {STORE_SECRET:?}\n"),
        )?;
        let (services, began) = (Self { etcd, store, credentials }, Instant::now());
        let answers = |url: String, word: &str| get(&url).is_ok_and(|it| it.contains(word));
        while !services
            .etcd
            .iter()
            .all(|it| answers(format!("http://{}:2379/health", it.ip), "true"))
            || !answers(format!("http://{}:8333/", services.store.ip), "<?xml")
        {
            ensure!(
                began.elapsed() < START_TIMEOUT,
                "etcd or the store has not started; their logs are in {}",
                root.display()
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(services)
    }

    /// For `--set`.
    pub(crate) fn settings(&self, server: &str) -> Vec<String> {
        let etcd = Vec::from_iter(self.etcd.iter().map(|it| format!("http://{}:2379", it.ip)));
        vec![
            format!("cluster.etcd={}", etcd.join(",")),
            format!("cluster.name={server}"),
            "cluster.store=s3://loam".to_owned(),
            format!("cluster.store_url=http://{}:8333", self.store.ip),
            format!("cluster.credentials={}", self.credentials.display()),
        ]
    }

    /// Totals so far, each with the name of its rate.
    pub(crate) fn load(&self) -> Result<[(&'static str, f64); 5]> {
        let page = get(&format!("http://{}:2379/metrics", self.etcd[0].ip))?;
        let read = |name: &str| {
            page.lines()
                .find_map(|it| it.strip_prefix(name)?.trim().parse::<f64>().ok())
                .context("etcd lacks a metric")
        };
        let volumes: serde_json::Value =
            serde_json::from_str(&get(&format!("http://{}:9340/status", self.store.ip))?)?;
        let stored = |key: &str| {
            volumes["Volumes"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|it| it[key].as_f64())
                .sum()
        };
        let cpu_s =
            self.etcd.iter().chain([&self.store]).map(Machine::cpu_s).sum::<Result<f64>>()?;
        Ok([
            ("etcd_commits_per_s", read("etcd_server_proposals_committed_total")?),
            ("etcd_keys_written_per_s", read("etcd_debugging_mvcc_put_total")?),
            ("store_objects_per_s", stored("FileCount")),
            ("store_bytes_per_s", stored("Size")),
            ("etcd_and_store_cpu", cpu_s),
        ])
    }

    /// `flag` is `--to-network` or `--from-network`.
    pub(crate) fn convert(&self, data: &Path, server: &str, flag: &str) -> Result<()> {
        let settings = self.settings(server).into_iter().flat_map(|it| ["--set".to_owned(), it]);
        let output = Command::new(program()?)
            .arg("--data")
            .arg(data)
            .args(settings)
            .arg(flag)
            .stdin(Stdio::null())
            .output()?;
        ensure!(
            output.status.success(),
            "{flag}: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(())
    }
}

pub(super) fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

pub(super) fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_global(Some(Duration::from_secs(2))).build().new_agent()
}

/// The page, whatever its status.
pub(super) fn get(url: &str) -> Result<String> {
    Ok(agent()
        .get(url)
        .header("Accept", "application/json")
        .call()?
        .into_body()
        .read_to_string()?)
}
