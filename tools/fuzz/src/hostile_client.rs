//! A running server, with a client that sends garbled messages or an operator who types nonsense.
//!
//! The server lasts from case to case, so a failure is repeated from the first seed of its run.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use loam_client::{Client, Options};
use loam_net::{Channel, Conditions, Link, Received};
use loam_protocol::{
    Credential, Entrance, Epoch, InputBatch, Loading, PROTOCOL_VERSION, Request, ToClient,
    ToServer, Wire,
};

use crate::{
    Case,
    garble::{self, pick},
    sample::Sample,
    stage::Stage,
};

/// These end the run, or take as long as they are told to, or make and delete whole worlds.
const LEFT_OUT: [&str; 12] = [
    "stop",
    "tick",
    "schedule",
    "backup",
    "forceload",
    "travel",
    "preload",
    "rotation",
    "room",
    "world",
    "deop",
    "revoke",
];
const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "-1",
    "3",
    "64",
    "255",
    "65535",
    "4294967295",
    "-2147483648",
    "1e38",
    "NaN",
    "inf",
    "0.5",
    "-0",
    "1e-40",
    "99999999999999999999d",
];
const PLACES: [&str; 12] =
    ["~", "~", "~1", "~-2", "~.5", "0", "30000000", "-32000", "2147483647", "~1e300", "NaN", "~~"];

/// The stage's one honest client, in place of any that it had.
fn bring_in(stage: &mut Stage, name: &str) -> Result<()> {
    stage.clients.clear();
    let options = Options::headless(name.parse()?, 32);
    stage.clients.push(Client::new(stage.network.connect(Conditions::default()), options));
    stage.until("the player is in", |stage| stage.clients[0].play().is_some())
}

/// Each case is a login, and then some messages. Someone else must be able to play on.
pub(crate) fn messages(sample: &Sample) -> Result<Case<'_>> {
    let mut stage = Stage::open()?;
    bring_in(&mut stage, "bystander")?;
    let is_control = |(channel, _): &&(Channel, _)| *channel == Channel::Control;
    let (control, datagrams): (Vec<_>, Vec<_>) = sample.to_server.iter().partition(is_control);
    let requests =
        control.iter().map(|(_, bytes)| ToServer::decode(bytes)).collect::<Result<Vec<_>, _>>()?;
    let batches = datagrams
        .iter()
        .map(|(_, bytes)| InputBatch::decode(bytes))
        .collect::<Result<Vec<_>, _>>()?;
    let is_in_turn = |it: &ToServer| matches!(it, ToServer::Play(..) | ToServer::Lobby(_));
    let (in_turn, others): (Vec<_>, Vec<_>) = requests.into_iter().partition(is_in_turn);
    Ok(Box::new(move |rng| {
        let (mut link, epoch) = enter(&mut stage, rng.u8(..8) == 0)?;
        stage.command(pick::<&str>(
            rng,
            &["gamemode creative hostile", "gamemode survival hostile", "give hostile stone 64"],
        ))?;
        for _ in 0..10 {
            let inputs = pick(rng, &batches);
            link.send(
                Channel::Datagram,
                InputBatch { epoch, ..garble::fields(rng, inputs, 3) }.encode(),
            );
            for _ in 0..4 {
                let pool = if rng.u8(..200) == 0 { &others } else { &in_turn };
                let message = pick(rng, pool);
                let message = match garble::fields(rng, message, 2) {
                    ToServer::Play(_, Request::Act { serial, action, .. }) => {
                        ToServer::Play(epoch, Request::Act { serial, input: 0, action })
                    }
                    ToServer::Play(_, request) => ToServer::Play(epoch, request),
                    other => other,
                };
                // A message that does not decode only ends the connection, which makes for a short case.
                let (bytes, spoiled) = (message.encode(), garble::bytes(rng, &message.encode()));
                let is_spoiled = rng.u8(..200) == 0
                    || ToServer::decode(&spoiled)
                        .is_ok_and(|it| matches!(it, ToServer::Play(of, _) if of == epoch));
                link.send(Channel::Control, if is_spoiled { spoiled.into() } else { bytes });
            }
            stage.run(1);
        }
        let is_open =
            !std::iter::from_fn(|| link.receive()).any(|it| matches!(it, Received::Closed(_)));
        drop(link);
        stage.run(2);
        ensure!(
            stage.clients[0].play().is_some(),
            "the bystander is out: {:?}",
            stage.clients[0].state()
        );
        Ok(is_open)
    }))
}

fn enter(stage: &mut Stage, observes: bool) -> Result<(Box<dyn Link>, Epoch)> {
    let mut link = stage.network.connect(Conditions::default());
    let entrance = Entrance { room: Some("main".to_owned()), observes, ..Entrance::default() };
    let hello =
        ToServer::Hello { name: "hostile".parse()?, credential: Credential::Guest, entrance };
    [ToServer::Version(PROTOCOL_VERSION), hello]
        .iter()
        .for_each(|it| link.send(Channel::Control, it.encode()));
    let mut entered = None;
    stage.until("the client is in", |_| {
        while let Some(Received::Message(_, bytes)) = link.receive() {
            match ToClient::decode(&bytes) {
                Ok(ToClient::Offer { epoch, checksum, .. }) => link.send(
                    Channel::Control,
                    ToServer::Load(epoch, Loading::Ready(checksum)).encode(),
                ),
                Ok(ToClient::Enter { epoch, .. }) => entered = Some(epoch),
                _ => {}
            }
        }
        entered.is_some()
    })?;
    Ok((link, entered.context("it has no epoch")?))
}

/// Each case is one command, made from a form that `help` shows. A player types it, who can name no file.
pub(crate) fn commands() -> Result<Case<'static>> {
    let mut stage = Stage::open()?;
    bring_in(&mut stage, "ann")?;
    stage.command("op ann")?;
    let list = stage.command("help")?.concat();
    let names = list
        .split([' ', ',', '.'])
        .filter(|it| it.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
    let mut forms = Vec::new();
    for name in names.filter(|it| !it.is_empty() && !LEFT_OUT.contains(it)) {
        forms.extend(
            stage.command(&format!("help {name}"))?.into_iter().filter(|it| it.starts_with("  ")),
        );
    }
    // These could lock the player out.
    forms.retain(|form| {
        !["ban", "account", "password"].iter().any(|it| form.trim().starts_with(it))
    });
    ensure!(forms.len() > 50, "`help` shows only {} forms", forms.len());
    Ok(Box::new(move |rng| {
        let mut line = "/".to_owned();
        for token in pick(rng, &forms).split_whitespace() {
            line += &(argument(rng, token, &line, &mut stage) + " ");
        }
        if rng.u8(..8) == 0 {
            line = String::from_utf8_lossy(&garble::bytes(rng, line.as_bytes())).into_owned();
        }
        if let Some(play) = stage.clients[0].play_mut() {
            play.take_notices().for_each(drop);
            play.complete(&line[..line.floor_char_boundary(rng.usize(..=line.len()))]);
            play.respawn();
            play.say(&line);
        }
        stage.run(4);
        let is_error =
            |it| matches!(it, loam_client::Notice::Chat(loam_protocol::ChatKind::Error, _));
        if let Some(play) = stage.clients[0].play_mut() {
            return Ok(!play.take_notices().any(is_error));
        }
        // A command may well send the player away, but not by making the server send nonsense.
        let ending = format!("{:?}", stage.clients[0].state());
        ensure!(!ending.contains("end-server-fault"), "{line:?}: {ending}");
        bring_in(&mut stage, "ann")?;
        stage.command("op ann").map(|_| true)
    }))
}

/// For a token of a form, such as `X`, `[COUNT]` or `on|off`, that follows `line`.
fn argument(rng: &mut Rng, token: &str, line: &str, stage: &mut Stage) -> String {
    let name = token.trim_matches(['[', ']']);
    if name != token && rng.bool() {
        return String::new();
    } else if name.chars().all(|c| !c.is_ascii_uppercase()) {
        return (*pick(rng, &Vec::from_iter(name.split('|')))).to_owned();
    } else if ["X", "Y", "Z"].contains(&name) {
        let usual = if rng.u8(..4) > 0 { &PLACES[..5] } else { &PLACES };
        return (*pick(rng, usual)).to_owned();
    }
    stage.clients[0].play_mut().into_iter().for_each(|play| play.complete(line));
    stage.run(2);
    let offered = stage.clients[0]
        .play()
        .map(|play| &play.screen().completions.options[..])
        .unwrap_or_default();
    match rng.u8(..8) {
        0 => garble::word(rng),
        1.. if !offered.is_empty() => pick(rng, offered).clone(),
        _ => (*pick(rng, &NUMBERS)).to_owned(),
    }
}
