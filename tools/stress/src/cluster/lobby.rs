//! One lobby on three servers: races for a name, moderation, and an upgrade.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use loam_client::{Client, ClientState};
use loam_net::{Channel, Link, Received};
use loam_protocol::{
    Credential, Entrance, Epoch, LobbyRequest, PROTOCOL_VERSION, Password, Privileges, ToClient,
    ToServer, Token, Translator, Wire,
};
use serde_json::{Value, json};

use super::{
    failures::expect_refusal,
    site::{SERVERS, Site},
};
use crate::crash::WORLDS;

pub(super) fn races(site: &mut Site) -> Result<Value> {
    let calls: Vec<_> = (0..SERVERS.len())
        .map(|it| site.call(it, &["room create same ?seed=1"]))
        .collect::<Result<_>>()?;
    let replies: Vec<_> = calls.into_iter().map(|it| site.answer(it)).collect::<Result<_>>()?;
    ensure!(
        replies.iter().flatten().count() == 1,
        "three asked for one room, and were told {replies:?}"
    );
    expect_refusal(site.ask(0, &["room create again same"])?, "in use")?;

    for server in 0..SERVERS.len() {
        site.visitors.push(
            site.client(server, "ann", |it| {
                it.credential = password(&format!("password {server}"))
            })?,
        );
    }
    site.until("each registration has its answer", |site| {
        Ok(site.visitors.iter().all(|it| it.state() != ClientState::Connecting))
    })?;
    let winners =
        Vec::from_iter((0..SERVERS.len()).filter(|&it| site.visitors[it].lobby().is_some()));
    ensure!(winners.len() == 1, "one name was registered on the servers {winners:?}");
    let again = site.client((winners[0] + 1) % SERVERS.len(), "ann", |it| {
        it.credential = password(&format!("password {}", winners[0]))
    })?;
    site.visitors.push(again);
    site.until("the second login has replaced the first", |site| {
        Ok(site.visitors[3].lobby().is_some() && end_of(&site.visitors[winners[0]]).is_some())
    })?;

    let (mut first, mut ticket) = (hello(site, 0, None)?, None);
    site.until("there is a ticket", |_| {
        ticket = receive(&mut *first).find_map(|it| {
            if let Some(ToClient::Fallback(way)) = it { Some(way.ticket) } else { None }
        });
        Ok(ticket.is_some())
    })?;
    let (mut links, mut welcomes) = ([hello(site, 1, ticket)?, hello(site, 2, ticket)?], [None; 2]);
    site.until("each use of the ticket has its answer", |_| {
        for (link, is_welcome) in links.iter_mut().zip(&mut welcomes).filter(|it| it.1.is_none()) {
            *is_welcome = receive(&mut **link).next().map(|it| it.is_some());
        }
        Ok(!welcomes.contains(&None))
    })?;
    ensure!(welcomes[0] != welcomes[1], "one ticket was used twice, and welcomed {welcomes:?}");
    Ok(json!({}))
}

pub(super) fn ban(site: &mut Site) -> Result<Value> {
    for (server, name) in ["ann", "bob", "cat"].into_iter().enumerate() {
        site.visitors
            .push(site.client(server, name, |it| it.credential = password("a long password"))?);
    }
    site.until("each sees the others and both rooms", |site| {
        Ok(site
            .visitors
            .iter()
            .all(|it| it.lobby().is_some_and(|it| it.players.len() == 3 && it.rooms.len() == 2)))
    })?;
    for (line, heard) in [
        ("hello all", "<ann> hello all"),
        ("/tell bob psst", "psst"),
        ("/mail send bob later", "mail"),
    ] {
        site.visitors[0].lobby_mut().context("no lobby")?.ask(LobbyRequest::Say(line.to_owned()));
        await_chat(site, 1, heard)?;
    }
    site.order(2, &["say attention", "grant bob world"])?;
    await_chat(site, 1, "attention")?;
    site.until("the right holds", |site| {
        Ok(site.visitors[1].lobby().is_some_and(|it| it.privileges.contains(Privileges::WORLD)))
    })?;
    ensure!(site.order(0, &["who"])?.contains("cat"), "who leaves out a player on another server");

    let remote = (site.await_host(WORLDS[1])? + 1) % SERVERS.len();
    let mut transfer_s = Vec::new();
    site.order(0, &[&format!("cluster move main {}", SERVERS[remote])])?;
    for world in [0, 1, 0, 1].map(|it| WORLDS[it]) {
        let began = Instant::now();
        site.visitors[0]
            .lobby_mut()
            .context("no lobby")?
            .ask(LobbyRequest::Say(format!("/room join {world}")));
        site.until("she is there", |site| {
            Ok(site.visitors[0].play().is_some_and(|it| it.world_name() == world))
        })?;
        transfer_s.push(began.elapsed().as_secs_f64());
    }

    let (began, call) = (Instant::now(), site.call(0, &["ban bob cheating", "kick cat"])?);
    site.until("the ban holds", |site| {
        Ok(end_of(&site.visitors[1]).is_some_and(|it| it.contains("cheating")))
    })?;
    let ban_s = began.elapsed().as_secs_f64();
    site.answer(call)?.map_err(anyhow::Error::msg)?;
    site.visitors[1] = site.client(2, "bob", |it| it.credential = password("a long password"))?;
    site.until("he is refused elsewhere, and the kick holds", |site| {
        Ok(end_of(&site.visitors[1]).is_some_and(|it| it.contains("cheating"))
            && end_of(&site.visitors[2]).is_some())
    })?;
    Ok(json!({ "ban_s": ban_s, "transfer_s": transfer_s }))
}

/// A bot that is sent away fails the run.
pub(super) fn upgrade(site: &mut Site, rng: &mut fastrand::Rng) -> Result<Value> {
    site.add_bots(rng)?;
    site.visitors.push(site.client(0, "ann", |it| it.credential = password("a long password"))?);
    site.until("she is in the lobby", |site| Ok(site.visitors[0].state() == ClientState::Lobby))?;
    let mut drain_s = Vec::new();
    for (server, name) in SERVERS.into_iter().enumerate() {
        let (host, (note, line)) = (site.await_host(WORLDS[0])?, site.ledgers[0].next()?);
        site.order(host, &[&line])?;
        site.ledgers[0].expect(note);
        let began = Instant::now();
        site.order((server + 1) % SERVERS.len(), &[&format!("cluster drain {name}")])?;
        drain_s.push(began.elapsed().as_secs_f64());
        site.servers[server].stop()?;
        site.servers[server].recover()?;
        site.await_servers()?;
        site.await_moves()?;
    }
    ensure!(site.visitors[0].state() == ClientState::Lobby, "a player in the lobby was sent away");
    site.save_note(0)?;
    let (backups, restored) = (site.root.join("backups"), site.root.join("restored"));
    let spare = (site.await_host(WORLDS[0])? + 1) % SERVERS.len();
    site.order(spare, &[&format!("backup {}", backups.display())])?;
    let world_tool = std::env::current_exe()?.with_file_name("loam-world");
    let output = std::process::Command::new(world_tool)
        .arg("restore")
        .args([&backups, &restored])
        .output()?;
    ensure!(
        output.status.success(),
        "the backup cannot be restored: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    site.verify_in(&restored)?;
    let mut single = crate::server::ServerProcess::start(&restored, &[])?;
    ensure!(single.ask("account list", "")?.contains("ann"), "the backup lacks an account");
    single.stop().map(|()| json!({ "drain_s": drain_s }))
}

fn password(text: &str) -> Credential {
    Credential::Password(Password(text.to_owned()))
}

fn end_of(client: &Client) -> Option<String> {
    let ClientState::Ended(end) = client.state() else { return None };
    Some(Translator::new("en").translate(&end.reason))
}

fn await_chat(site: &mut Site, visitor: usize, words: &str) -> Result<()> {
    let english = Translator::new("en");
    site.until(&format!("{words:?} is heard"), |site| {
        Ok(site.visitors[visitor]
            .lobby_mut()
            .context("no lobby")?
            .take_chat()
            .any(|(_, it)| english.translate(&it).contains(words)))
    })
}

/// A guest's first words, with no client behind them.
fn hello(site: &Site, server: usize, ticket: Option<Token>) -> Result<Box<dyn Link>> {
    let (mut link, resume) = (
        site.connect(server)?,
        ticket.map(|ticket| ToServer::Resume { ticket, epoch: Epoch::default() }),
    );
    let hello = ToServer::Hello {
        name: "guest".parse()?,
        credential: Credential::Guest,
        entrance: Entrance::default(),
    };
    for message in [ToServer::Version(PROTOCOL_VERSION)].into_iter().chain(resume).chain([hello]) {
        link.send(Channel::Control, message.encode());
    }
    Ok(link)
}

/// The link's end is `None`.
fn receive(link: &mut dyn Link) -> impl Iterator<Item = Option<ToClient>> {
    let read = |received| {
        if let Received::Message(_, bytes) = received {
            ToClient::decode(&bytes).ok()
        } else {
            None
        }
    };
    std::iter::from_fn(move || link.receive()).take(64).map(read)
}
