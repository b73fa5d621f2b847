//! `/v1/`: commands, players and events, for programs that have the token. `web/openapi.json` describes it.

use std::{fs, io, path::Path};

use anyhow::{Context, Result, ensure};
use http_body_util::{BodyExt, Limited};
use hyper::{Method, StatusCode, header};
use loam_host::{Console, Line};
use loam_protocol::{Arg, Text};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Events, Request, Response, TIMEOUT, respond, with_header, wrong_method};
use crate::args::one_command;

const TOKEN_FILE: &str = "api.token";
/// An operator may write a token of their own, if it is no shorter than this.
const TOKEN_CHARS_MIN: usize = 16;
const BODY_BYTES_MAX: usize = 16 << 10;

/// Only its hash is held, since comparing those takes the same time whatever is sent.
pub(super) struct Token(blake3::Hash);

pub(super) struct Api {
    token: Token,
    console: Console,
    events: Events,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    command: String,
    room: Option<String>,
}

impl Token {
    pub(super) fn load_or_create(data: &Path) -> Result<Self> {
        let path = data.join(TOKEN_FILE);
        let text = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => create(&path),
            read => read,
        };
        let text = text.with_context(|| path.display().to_string())?;
        let token = text.trim_start_matches('\u{feff}').trim();
        ensure!(
            token.len() >= TOKEN_CHARS_MIN && token.bytes().all(|it| it.is_ascii_graphic()),
            "{} must be one word of at least {TOKEN_CHARS_MIN} characters; delete it to have a new token made",
            path.display()
        );
        Ok(Self(blake3::hash(token.as_bytes())))
    }
}

fn create(path: &Path) -> io::Result<String> {
    let token = loam_host::random_token().to_string();
    // A temporary file is for its owner alone from the start.
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    io::Write::write_all(&mut file, format!("{token}\n").as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(token)
}

impl Api {
    pub(super) fn new(token: Token, console: Console, events: Events) -> Self {
        Self { token, console, events }
    }

    pub(super) fn accepts(&self, request: &Request) -> bool {
        let given = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|it| it.to_str().ok()?.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && blake3::hash(token.trim().as_bytes()) == self.token.0
        })
    }

    pub(super) async fn answer(&self, request: Request) -> Response {
        if !self.accepts(&request) {
            let cause = format!(
                "send `Authorization: Bearer` and the text of {TOKEN_FILE} in the data folder"
            );
            return with_header(
                failure(StatusCode::UNAUTHORIZED, &cause),
                header::WWW_AUTHENTICATE,
                "Bearer",
            );
        }
        match (request.uri().path(), request.method()) {
            ("/v1/commands", &Method::POST) => self.run(request).await.unwrap_or_else(|it| *it),
            ("/v1/commands", _) => wrong_method("POST"),
            ("/v1/players", &Method::GET) => {
                let console = self.console.clone();
                match tokio::task::spawn_blocking(move || console.players()).await {
                    Ok(Some(players)) => answer(StatusCode::OK, &json!({ "players": players })),
                    _ => stopped(),
                }
            }
            ("/v1/events", &Method::GET) => self.events.stream(),
            ("/v1/openapi.json", &Method::GET) => {
                respond(StatusCode::OK, "application/json", include_str!("../../web/openapi.json"))
            }
            ("/v1/players" | "/v1/events" | "/v1/openapi.json", _) => wrong_method("GET"),
            _ => failure(
                StatusCode::NOT_FOUND,
                "there are /v1/commands, /v1/players, /v1/events and /v1/openapi.json",
            ),
        }
    }

    async fn run(&self, request: Request) -> Result<Response, Box<Response>> {
        let bad = |cause: String| Box::new(failure(StatusCode::BAD_REQUEST, &cause));
        let body = tokio::time::timeout(
            TIMEOUT,
            Limited::new(request.into_body(), BODY_BYTES_MAX).collect(),
        )
        .await;
        let body = body.ok().and_then(Result::ok).ok_or_else(|| {
            bad(format!("the body did not come, or is over {BODY_BYTES_MAX} bytes"))
        })?;
        let body = body.to_bytes();
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        let Order { command, room } = serde_json::from_slice(body)
            .map_err(|cause| bad(format!("the body must be {{\"command\": \"...\"}}: {cause}")))?;
        let command = one_command(&command)
            .map_err(|cause| bad(format!("the command cannot be run: {cause}")))?;
        // After a space, `room join` would take the rest of the name for a password.
        let enter = room
            .map(|it| one_command(&format!("room join {}", it.trim().replace(' ', "_"))))
            .transpose()
            .map_err(|cause| bad(format!("the room cannot be entered: {cause}")))?;
        let console = self.console.clone();
        let lines = Vec::from_iter(enter.into_iter().chain([command]));
        let run = move || {
            let (count, answers) = (lines.len(), Vec::from_iter(console.run_for_program(lines)));
            let is_whole = answers.len() == count || answers.last().is_some_and(Result::is_err);
            answers.into_iter().next_back().filter(|_| is_whole)
        };
        let Ok(Some(reply)) = tokio::task::spawn_blocking(run).await else { return Ok(stopped()) };
        let is_ok = reply.is_ok();
        let (Ok(lines) | Err(lines)) = reply;
        let (english, messages) = (
            Vec::from_iter(lines.iter().map(|it| &it.english)),
            Vec::from_iter(lines.iter().map(message)),
        );
        Ok(answer(StatusCode::OK, &json!({ "ok": is_ok, "lines": english, "messages": messages })))
    }
}

/// A line as a program can read it: which message it is, and the values in it.
fn message(line: &Line) -> Value {
    let Text::Key(key, arguments) = &line.source else {
        // Such a line is either a game's own words, or JSON already, as that of `stats` is.
        let values = serde_json::from_str::<Map<_, _>>(&line.english).unwrap_or_default();
        return json!({ "key": null, "values": values });
    };
    let value = |argument: &Arg| match argument {
        Arg::Number(number) => json!(number),
        Arg::Plain(text) | Arg::Key(text) => json!(text),
    };
    json!({ "key": key, "values": Map::from_iter(arguments.iter().map(|(name, it)| (name.clone(), value(it)))) })
}

fn answer(status: StatusCode, value: &Value) -> Response {
    respond(status, "application/json", format!("{value}\n"))
}

fn failure(status: StatusCode, cause: &str) -> Response {
    answer(status, &json!({ "ok": false, "lines": [cause] }))
}

fn stopped() -> Response {
    failure(StatusCode::SERVICE_UNAVAILABLE, "the server stopped before it had answered")
}
