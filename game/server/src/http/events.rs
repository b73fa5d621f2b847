//! The stream of events. They are the log's lines that have the field `event`, whatever `log.level` is.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use http_body_util::{BodyExt, channel::Channel};
use hyper::header;
use serde_json::{Map, Value};
use tokio::sync::broadcast::{self, error::RecvError};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
    span,
};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};

use super::{Response, with_header};

/// A reader that falls further behind loses events, and is told how many.
const QUEUED_MAX: usize = 4096;
/// A comment is sent after so long a silence, so that proxies keep the stream open and a lost reader is noticed.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// Clones share one stream.
#[derive(Clone)]
pub(crate) struct Events(broadcast::Sender<Bytes>);

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Events {
    pub(crate) fn new() -> Self {
        Self(broadcast::Sender::new(QUEUED_MAX))
    }

    pub(super) fn stream(&self) -> Response {
        let (mut events, (mut reader, body)) = (self.0.subscribe(), Channel::new(16));
        tokio::spawn(async move {
            let mut next = Bytes::from_static(b": events follow\n\n");
            while reader.send_data(next).await.is_ok() {
                next = match tokio::time::timeout(KEEP_ALIVE, events.recv()).await {
                    Ok(Ok(event)) => event,
                    Ok(Err(RecvError::Lagged(count))) => {
                        frame(&serde_json::json!({ "event": "lost", "count": count }))
                    }
                    Ok(Err(RecvError::Closed)) => break,
                    Err(_) => Bytes::from_static(b":\n\n"),
                };
            }
        });
        let response =
            with_header(Response::new(body.boxed()), header::CONTENT_TYPE, "text/event-stream");
        with_header(response, header::CACHE_CONTROL, "no-store")
    }
}

/// JSON has no line breaks of its own, so no player's text can end an event.
fn frame(event: &Value) -> Bytes {
    format!("event: {}\ndata: {event}\n\n", event["event"].as_str().unwrap_or_default()).into()
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Events {
    fn on_new_span(
        &self,
        attributes: &span::Attributes<'_>,
        id: &span::Id,
        context: Context<'_, S>,
    ) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        context
            .span(id)
            .into_iter()
            .zip([fields])
            .for_each(|(span, it)| span.extensions_mut().insert(it));
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        if self.0.receiver_count() == 0 || event.metadata().fields().field("event").is_none() {
            return;
        }
        // On a room's thread, the span names the room.
        let room = context
            .event_span(event)
            .and_then(|span| span.extensions().get::<Fields>()?.0.values().next().cloned());
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let usual = [
            ("event", Value::Null),
            ("time", time.into()),
            ("room", room.into()),
            ("player", Value::Null),
        ];
        let mut fields =
            Fields(usual.into_iter().map(|(name, it)| (name.to_owned(), it)).collect());
        event.record(&mut fields);
        _ = self.0.send(frame(&fields.0.into()));
    }
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
