//! Just enough HTTP for `/metrics` and `/health`: one request for each connection.

use std::{
    io::{self, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use loam_host::Monitor;

use crate::metrics::Exporter;

/// Further connections are closed at once.
const CONNECTIONS_MAX: usize = 16;
const REQUEST_BYTES_MAX: usize = 8 << 10;
/// For the whole request, and again for each part of the answer.
const TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|cause| match cause.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "TCP port {} is in use; stop the other program, or choose another port for --metrics",
            address.port()
        ),
        _ => anyhow!("cannot serve metrics on {address}: {cause}"),
    })
}

pub(crate) fn serve(listener: TcpListener, monitor: Monitor) -> Result<()> {
    let address = listener.local_addr()?;
    tracing::info!(%address, "serving http://{address}/metrics and /health");
    let site = Arc::new((Exporter::new(monitor.clone()), monitor));
    let accept = move || {
        for stream in listener.incoming() {
            match stream {
                // Each connection's thread holds the site.
                Ok(stream) if Arc::strong_count(&site) <= CONNECTIONS_MAX => {
                    let site = Arc::clone(&site);
                    _ = crate::threads::spawn("http", move || _ = answer(stream, &site.0, &site.1));
                }
                Ok(_) => {}
                // Most likely out of files, which trying again at once would not mend.
                Err(_) => std::thread::sleep(Duration::from_millis(100)),
            }
        }
    };
    crate::threads::spawn("metrics", accept).map(drop)
}

fn answer(mut stream: TcpStream, metrics: &Exporter, monitor: &Monitor) -> io::Result<()> {
    let request = read_request(&mut stream)?;
    let (method, path) = request.as_ref().map_or(("", ""), |(method, path)| (method, path));
    let (status, body) = match (method, path.split('?').next()) {
        ("", _) => ("400 Bad Request", "this is not HTTP, or is too long\n".to_owned()),
        ("GET" | "HEAD", Some("/metrics")) => ("200 OK", metrics.text()),
        ("GET" | "HEAD", Some("/health")) => match &monitor.problems()[..] {
            [] => ("200 OK", "ok\n".to_owned()),
            problems => ("503 Service Unavailable", problems.join("\n") + "\n"),
        },
        ("GET" | "HEAD", _) => ("404 Not Found", "there are /metrics and /health\n".to_owned()),
        _ => ("405 Method Not Allowed", "use GET\n".to_owned()),
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
         Content-Length: {}\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
        body.len(),
        if method == "HEAD" { "" } else { &body }
    );
    stream.set_write_timeout(Some(TIMEOUT))?;
    stream.write_all(response.as_bytes())
}

/// The method and path of the request, or `None` if it is malformed.
fn read_request(stream: &mut TcpStream) -> io::Result<Option<(String, String)>> {
    let (mut bytes, mut length, began) = ([0; REQUEST_BYTES_MAX], 0, Instant::now());
    while length < bytes.len() {
        // A timeout of zero is an error, which ends the connection too.
        stream.set_read_timeout(Some(TIMEOUT.saturating_sub(began.elapsed())))?;
        match stream.read(&mut bytes[length..])? {
            0 => break,
            count => length += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..length]) {
            Ok(httparse::Status::Partial) => {}
            Ok(_) => return Ok(request.method.map(Into::into).zip(request.path.map(Into::into))),
            Err(_) => break,
        }
    }
    Ok(None)
}
