//! Discovery and port mapping speak to whatever is on the network. So each test runs again in
//! namespaces of its own, which have no route out.

use std::{
    env,
    process::{self, Child},
};

use loam_ui::{Hosting, Router};

use super::*;

const ISOLATED: &str = "LOAM_TEST_IS_ISOLATED";
const INVITATION: &str = "LOAM_TEST_INVITATION";
const HOME_NETWORK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/home-network");

/// The present test once more, as the last arguments of `command`.
fn with_this_test(command: &mut process::Command) -> &mut process::Command {
    let name = thread::current().name().unwrap().to_owned();
    command.arg(env::current_exe().unwrap()).args(["--include-ignored", "--exact", &name])
}

/// If not, this has run the test where it is.
fn is_isolated() -> bool {
    if env::var_os(ISOLATED).is_some() {
        return true;
    }
    let mut command = process::Command::new("unshare");
    command
        .args(["--map-root-user", "--net", "--mount", HOME_NETWORK, "isolate"])
        .env(ISOLATED, "");
    assert!(with_this_test(&mut command).status().unwrap().success());
    false
}

#[test]
#[ignore = "needs unshare, ip and the right to make a network namespace"]
fn a_friend_finds_an_opened_world_and_joins_it() {
    if !is_isolated() {
        return;
    }
    let (mut host, mut friend) = (Rig::new(), Rig::new());
    host.create_flat_world();
    host.run_command(Command::OpenToFriends);
    assert!(!host.launcher.can_pause() && host.launcher.host_key.exists());
    let look_for = |count| {
        move |launcher: &mut Launcher| {
            launcher.nearby.poll(true);
            launcher.nearby.entries.len() == count
        }
    };
    friend.run_until(look_for(1));
    let found = friend.launcher.listings().nearby[0].clone();
    assert_eq!(
        (&*found.address, found.state),
        ("127.0.0.1:30100", loam_ui::ServerState::Nearby("Ada · Plain".to_owned()))
    );
    friend.settings.name = "Bob".to_owned();
    friend
        .launcher
        .run_command(Command::Join(found.address), &friend.settings, friend.started.elapsed())
        .unwrap();
    friend.run_until(|launcher| matches!(launcher.wait(), Some(Wait::AwaitingHost)));
    host.run_until(|launcher| {
        !launcher.session.as_mut().unwrap().lobby_mut().unwrap().join_requests.is_empty()
    });
    host.launcher.play_mut().unwrap().say("/admit Bob");
    host.run_until(|launcher| {
        launcher.session.as_mut().unwrap().lobby_mut().unwrap().join_requests.is_empty()
    });
    friend.run_until(|launcher| launcher.wait().is_none());
    assert!(friend.launcher.play_mut().is_some());
    host.run_command(Command::Leave);
    friend.run_until(look_for(0));
}

/// The router's daemon, until this is dropped.
struct Daemon(Child);

impl Daemon {
    fn start(outside: &str, protocol: &str) -> Self {
        Self(
            process::Command::new(HOME_NETWORK).args(["route", outside, protocol]).spawn().unwrap(),
        )
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

impl Rig {
    /// Asks until the router's daemon has started, and it has answered.
    fn map_port(&mut self, is_expected: fn(Router) -> bool) {
        let router = |launcher: &Launcher| match launcher.session.as_ref().unwrap().hosting() {
            Hosting::Open(friends) => friends.router,
            other => panic!("{other:?}"),
        };
        while !is_expected(router(&self.launcher)) {
            self.run_command(Command::MapPort);
            self.run_until(|launcher| router(launcher) != Router::Asking);
        }
    }

    /// Whether a friend on the internet gets into the world with the invitation.
    fn is_joined_by(&mut self, name: &str) -> bool {
        let mut command = process::Command::new(HOME_NETWORK);
        let invitation = self.launcher.invitation().unwrap();
        command.arg("abroad").env(INVITATION, format!("{name} invites: {invitation}"));
        let friend = std::cell::RefCell::new(with_this_test(&mut command).spawn().unwrap());
        self.run_until(|_| friend.borrow_mut().try_wait().unwrap().is_some());
        friend.into_inner().wait().unwrap().success()
    }
}

#[test]
#[ignore = "needs unshare, ip, nft, miniupnpd and the right to make a network namespace"]
fn a_friend_abroad_joins_once_the_router_has_mapped_the_port() {
    if let Ok(words) = env::var(INVITATION) {
        let mut friend = Rig::new();
        friend.settings.name = words[..3].to_owned();
        friend.run_command(Command::Join(words));
        process::exit(friend.launcher.play_mut().is_none().into());
    }
    if !is_isolated() {
        return;
    }
    let network = |step| process::Command::new(HOME_NETWORK).arg(step).status().unwrap().success();
    assert!(network("build"));
    let mut host = Rig::new();
    host.create_flat_world();
    host.run_command(Command::OpenToFriends);
    host.map_port(|it| it == Router::Silent);
    assert!(!host.is_joined_by("Bob"));

    for (protocol, friend) in [("natpmp", "Bob"), ("upnp", "Eve")] {
        host.started = Instant::now();
        let _router = Daemon::start("11.22.33.1", protocol);
        host.map_port(|it| matches!(it, Router::Mapped(_)));
        if protocol == "natpmp" {
            // This router forgets a mapping after four seconds, unless that is renewed.
            thread::sleep(Duration::from_secs(7));
        }
        assert!(host.is_joined_by(friend) && network("has-mapping"), "{protocol}");
        let dir = host.launcher.worlds.list()[0].dir.clone();
        host.run_command(Command::Leave);
        assert!(!network("has-mapping"), "{protocol}");
        host.run_command(Command::PlayWorld(dir));
        host.run_command(Command::OpenToFriends);
    }
    let _router = Daemon::start("100.64.0.7", "natpmp");
    host.map_port(|it| matches!(it, Router::Refused | Router::BehindAnother(_)));
}
