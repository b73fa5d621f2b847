//! The server's HTTP ports: for the metrics, the API and the live map. Two that have one address share it.

mod api;
mod events;
mod live_map;

use std::{
    collections::BTreeMap,
    convert::Infallible,
    io,
    net::SocketAddr,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{Method, StatusCode, body::Incoming, header, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use loam_host::{Console, Monitor, Settings};
use tokio::{net::TcpListener, sync::Semaphore};

pub(crate) use self::events::Events;
use self::{api::Api, live_map::LiveMap};
use crate::metrics::Exporter;

/// On each port. Further connections wait in the system's queue.
const CONNECTIONS_MAX: usize = 128;
const HEAD_BYTES_MAX: usize = 16 << 10;
/// For the head of a request, for its body, and for a connection that is idle.
const TIMEOUT: Duration = Duration::from_secs(5);
/// A connection without the token is closed after this, so that one which reads nothing does not keep its place.
const CONNECTION_TIME_MAX: Duration = Duration::from_secs(120);

type Request = hyper::Request<Incoming>;
type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

#[derive(Clone, Copy, PartialEq)]
enum Service {
    Metrics,
    Api,
    LiveMap,
}

/// The ports, bound before the server starts so that a taken one stops it early.
pub(crate) struct Ports {
    listeners: Vec<(std::net::TcpListener, Vec<Service>)>,
    token: Option<api::Token>,
}

/// What one port serves.
#[derive(Default)]
struct Site {
    metrics: Option<(Exporter, Monitor)>,
    api: Option<Api>,
    live_map: Option<LiveMap>,
}

impl Ports {
    pub(crate) fn bind(settings: &Settings, data: &Path) -> Result<Self> {
        let wanted = [
            (settings.metrics, Service::Metrics, "--metrics"),
            (settings.api, Service::Api, "--api"),
            (settings.live_map.listen, Service::LiveMap, "live_map.listen"),
        ];
        let (mut listeners, mut bound) = (Vec::<(_, Vec<_>)>::new(), BTreeMap::new());
        for (address, service, setting) in wanted {
            let Some(address) = address else { continue };
            // Port 0 is a free one for each.
            let index = bound
                .get(&address)
                .copied()
                .filter(|_| address.port() != 0)
                .unwrap_or(listeners.len());
            if index == listeners.len() {
                listeners.push((listen(address, setting)?, Vec::new()));
                bound.insert(address, index);
            }
            listeners[index].1.push(service);
        }
        Ok(Self {
            listeners,
            token: settings.api.map(|_| api::Token::load_or_create(data)).transpose()?,
        })
    }

    pub(crate) fn serve(
        mut self,
        console: &Console,
        monitor: &Monitor,
        events: &Events,
    ) -> Result<()> {
        if self.listeners.is_empty() {
            return Ok(());
        }
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_name("http")
            .build()?;
        for (listener, services) in self.listeners {
            let (address, mut site) = (listener.local_addr()?, Site::default());
            for service in services {
                match service {
                    Service::Metrics => {
                        tracing::info!(%address, "serving http://{address}/metrics and /health");
                        site.metrics = Some((Exporter::new(monitor.clone()), monitor.clone()));
                    }
                    Service::Api => {
                        tracing::info!(%address, "serving the API at http://{address}/v1/");
                        site.api = self
                            .token
                            .take()
                            .map(|token| Api::new(token, console.clone(), events.clone()));
                    }
                    Service::LiveMap => {
                        tracing::info!(%address, "serving the live map at http://{address}/");
                        site.live_map = Some(LiveMap::new(console.clone()));
                    }
                }
            }
            listener.set_nonblocking(true)?;
            let _inside = runtime.enter();
            runtime.spawn(accept(TcpListener::from_std(listener)?, Arc::new(site)));
        }
        crate::threads::spawn("http", move || runtime.block_on(std::future::pending::<()>()))
            .map(drop)
    }
}

fn listen(address: SocketAddr, setting: &str) -> Result<std::net::TcpListener> {
    match std::net::TcpListener::bind(address) {
        Err(cause) if cause.kind() == io::ErrorKind::AddrInUse => Err(anyhow!(
            "TCP port {} is in use; stop the other program, or choose another port for {setting}",
            address.port()
        )),
        bound => bound.with_context(|| format!("cannot listen on {address}, for {setting}")),
    }
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    let places = Arc::new(Semaphore::new(CONNECTIONS_MAX));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely out of files, which trying again at once would not mend.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let site = Arc::clone(&site);
        tokio::spawn(async move {
            let is_trusted = Arc::new(AtomicBool::new(false));
            let service = service_fn(|request: Request| {
                let (site, is_trusted) = (Arc::clone(&site), Arc::clone(&is_trusted));
                async move {
                    let has_token = site.api.as_ref().is_some_and(|it| it.accepts(&request));
                    is_trusted.fetch_or(has_token, Relaxed);
                    Ok::<_, Infallible>(site.answer(request).await)
                }
            });
            let mut builder = http1::Builder::new();
            builder
                .timer(TokioTimer::new())
                // Only a map asks for many things in a row.
                .keep_alive(site.live_map.is_some())
                .header_read_timeout(TIMEOUT)
                .max_buf_size(HEAD_BYTES_MAX);
            let mut connection =
                std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
            let is_over = tokio::time::timeout(CONNECTION_TIME_MAX, &mut connection).await.is_ok();
            // With the token, a stream of events or a command may take any time.
            if !is_over && is_trusted.load(Relaxed) {
                _ = connection.await;
            }
            drop(place);
        });
    }
}

impl Site {
    async fn answer(&self, request: Request) -> Response {
        let path = request.uri().path().to_owned();
        match (&*path, self) {
            (_, Self { api: Some(api), .. }) if path.starts_with("/v1/") => {
                api.answer(request).await
            }
            _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
                wrong_method("GET, HEAD")
            }
            ("/metrics", Self { metrics: Some((metrics, _)), .. }) => {
                respond(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", metrics.text())
            }
            ("/health", Self { metrics: Some((_, monitor)), .. }) => {
                match &monitor.problems()[..] {
                    [] => plain(StatusCode::OK, "ok"),
                    problems => plain(StatusCode::SERVICE_UNAVAILABLE, &problems.join("\n")),
                }
            }
            (_, Self { live_map: Some(map), .. }) => map.answer(&path).await,
            (_, Self { metrics: Some(_), .. }) => {
                plain(StatusCode::NOT_FOUND, "there are /metrics and /health")
            }
            _ => plain(
                StatusCode::NOT_FOUND,
                "the API is under /v1/, and /v1/openapi.json describes it",
            ),
        }
    }
}

fn respond(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed());
    *response.status_mut() = status;
    with_header(
        with_header(response, header::CONTENT_TYPE, kind),
        header::X_CONTENT_TYPE_OPTIONS,
        "nosniff",
    )
}

fn with_header(mut response: Response, name: header::HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, header::HeaderValue::from_static(value));
    response
}

fn plain(status: StatusCode, line: &str) -> Response {
    respond(status, "text/plain; charset=utf-8", format!("{line}\n"))
}

fn wrong_method(allowed: &'static str) -> Response {
    with_header(
        plain(StatusCode::METHOD_NOT_ALLOWED, &format!("use {allowed}")),
        header::ALLOW,
        allowed,
    )
}
