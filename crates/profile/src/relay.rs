//! Passes each viewer's connection on to the Tracy client, and numbers the connections.
//!
//! A viewer drops its capture if it receives the end of a zone whose start went to an earlier viewer.
//! Tracy's C++ zones avoid that by checking a connection number, but its C interface has no such
//! number. A viewer can also leave and rejoin too quickly for polling to notice. So viewers connect
//! to this relay, which knows exactly when one connection ends and the next begins.

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};

static CONNECTION: AtomicU32 = AtomicU32::new(0);

/// A number that changes before each new viewer reaches the client.
#[inline]
pub(crate) fn connection() -> u32 {
    CONNECTION.load(Ordering::Acquire)
}

/// Serves one viewer at a time, for ever.
pub(crate) fn serve(viewers: &TcpListener, client: SocketAddr) {
    for viewer in viewers.incoming().flatten() {
        CONNECTION.fetch_add(1, Ordering::Release);
        // The client starts to listen on a thread of its own. A viewer that comes too early retries.
        if let Ok(client) = TcpStream::connect(client) {
            relay(&viewer, &client);
        }
    }
}

/// Copies both ways, and returns only when the client has closed its end. By then it has stopped
/// recording.
fn relay(mut viewer: &TcpStream, mut client: &TcpStream) {
    // Every error here means that one side has gone, which is how each connection ends.
    let _ = [viewer, client].map(|stream| stream.set_nodelay(true));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let _ = io::copy(&mut viewer, &mut client);
            let _ = client.shutdown(Shutdown::Write);
        });
        let _ = io::copy(&mut client, &mut viewer);
        let _ = viewer.shutdown(Shutdown::Both);
        let _ = io::copy(&mut client, &mut io::sink());
    });
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn a_waiting_viewer_gets_a_new_number_only_once_the_client_has_let_the_last_one_go() {
        let [viewers, client] =
            [(); 2].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let [front, back] = [&viewers, &client].map(|listener| listener.local_addr().unwrap());
        std::thread::spawn(move || serve(&viewers, back));
        for number in 1..=20 {
            TcpStream::connect(front).unwrap().write_all(&[number]).unwrap();
        }
        for number in 1..=20 {
            let (mut stream, mut sent) = (client.accept().unwrap().0, Vec::new());
            stream.read_to_end(&mut sent).unwrap();
            assert_eq!((sent, connection()), (vec![number], number.into()));
        }
    }
}
