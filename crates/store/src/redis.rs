//! Records in Redis or Valkey, for the processes of many machines. A process lives for as long as it renews its own key.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue};
use tokio::time::{Instant, sleep};

use crate::{Claim, Holder, Place, Result};

const BEAT: Duration = Duration::from_secs(1);
/// A process that has missed this many seconds of beats is dead.
const LIFE: Duration = Duration::from_secs(6);
/// Longer than a healthy server takes, and all that a call loses to one that has gone silent.
const PATIENCE: Duration = Duration::from_secs(2);
const LOOK_AGAIN: Duration = Duration::from_millis(100);
const ALIVE: &str = "tabhand:alive:";

// Each gets a record's key, and then the process's id, its replica and the expiry.
const CLAIM: &str = "
    local holder, replica, busy = unpack(redis.call('HMGET', KEYS[1], 'holder', 'replica', 'busy'))
    if not holder then return {'missing', '', ''} end
    local beat = holder ~= ARGV[1] and redis.call('GET', ARGV[5] .. holder)
    if beat then return {'held', replica, beat} end
    redis.call('HSET', KEYS[1], 'holder', ARGV[1], 'replica', ARGV[2], 'busy', 'busy')
    redis.call('PEXPIRE', KEYS[1], ARGV[3])
    if holder == ARGV[1] and ARGV[4] == '1' then return {'kept', '', ''} end
    return {'taken', busy, redis.call('HGET', KEYS[1], 'data')}";
const SAVE: &str = "
    local holder = redis.call('HGET', KEYS[1], 'holder')
    if (holder and holder ~= ARGV[1]) or (not holder and not ARGV[5]) then return 0 end
    if ARGV[5] then redis.call('HSET', KEYS[1], 'data', ARGV[5]) end
    redis.call('HSET', KEYS[1], 'holder', ARGV[4] == '1' and '' or ARGV[1], 'replica', ARGV[2], 'busy', '')
    return redis.call('PEXPIRE', KEYS[1], ARGV[3])";
const FORGET: &str = "
    local holder = redis.call('HGET', KEYS[1], 'holder')
    return (holder == ARGV[1] or holder == '') and redis.call('DEL', KEYS[1]) or 0";

pub(crate) struct Redis {
    client: Client,
    /// Only the beat connects, so that no call waits for a server that is down.
    connection: Mutex<Result<MultiplexedConnection>>,
    me: Holder,
    expiry: Duration,
    has_left: AtomicBool,
}

fn key(name: &str) -> String {
    format!("tabhand:task:{name}")
}

impl Redis {
    pub async fn open(address: &str, me: Holder, expiry: Duration) -> Result<Arc<Self>> {
        let client =
            Client::open(address).map_err(|_| "it is no Redis address. Write one like redis://localhost:6379")?;
        let connection = Mutex::new(Err(String::new()));
        let redis = Arc::new(Self { client, connection, me, expiry, has_left: AtomicBool::new(false) });
        redis.beat(0).await;
        tokio::spawn(keep_beating(Arc::downgrade(&redis)));
        Ok(redis)
    }

    fn connection(&self) -> Result<MultiplexedConnection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn note(&self, now: Result<MultiplexedConnection>) {
        let mut known = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Err(why), true) = (&now, known.as_ref().err().is_none_or(String::is_empty)) {
            tracing::warn!("tasks are not being saved: {why}");
        }
        *known = now;
    }

    async fn beat(&self, count: u64) {
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(PATIENCE)).set_response_timeout(Some(PATIENCE));
        let beaten = async {
            let mut connection = match self.connection() {
                Ok(open) => open,
                Err(_) => self.client.get_multiplexed_async_connection_with_config(&config).await?,
            };
            let mut set = redis::cmd("SET");
            set.arg(format!("{ALIVE}{}", self.me.id)).arg(count).arg("EX").arg(LIFE.as_secs());
            set.exec_async(&mut connection).await.map(|()| connection)
        };
        self.note(beaten.await.map_err(|error| format!("Redis cannot be used: {error}")));
    }

    async fn send<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        command.query_async(&mut self.connection()?).await.map_err(|error| {
            let why = format!("Redis cannot be used: {error}");
            if error.is_io_error() || error.is_timeout() {
                self.note(Err(why.clone()));
            }
            why
        })
    }

    fn script(&self, source: &str, name: &str) -> Cmd {
        let mut command = redis::cmd("EVAL");
        command
            .arg(source)
            .arg(1)
            .arg(key(name))
            .arg(&self.me.id)
            .arg(&self.me.replica)
            .arg(self.expiry.as_millis() as u64);
        command
    }
}

async fn keep_beating(redis: Weak<Redis>) {
    for count in 1.. {
        sleep(BEAT).await;
        let Some(redis) = redis.upgrade().filter(|it| !it.has_left.load(Ordering::SeqCst)) else { return };
        redis.beat(count).await;
    }
}

#[async_trait::async_trait]
impl Place for Redis {
    /// A holder that has just been killed looks alive, so it is watched until it beats again or its key ends.
    async fn claim(&self, name: &str, has_copy: bool) -> Result<Claim> {
        let (mut first_beat, limit) = (None, Instant::now() + LIFE + BEAT);
        loop {
            let (outcome, word, bytes): (String, String, Vec<u8>) =
                self.send(self.script(CLAIM, name).arg(u8::from(has_copy)).arg(ALIVE)).await?;
            return Ok(match outcome.as_str() {
                "kept" => Claim::Kept,
                "taken" => Claim::Taken { data: bytes, was_busy: !word.is_empty() },
                "held" if *first_beat.get_or_insert_with(|| bytes.clone()) == bytes && Instant::now() < limit => {
                    sleep(LOOK_AGAIN).await;
                    continue;
                }
                "held" => Claim::Held(word),
                _ => Claim::Missing,
            });
        }
    }

    async fn save(&self, name: &str, data: Option<Vec<u8>>, lets_go: bool) -> Result<bool> {
        self.send(self.script(SAVE, name).arg(u8::from(lets_go)).arg(data)).await
    }

    async fn has(&self, name: &str) -> Result<bool> {
        self.send(redis::cmd("EXISTS").arg(key(name))).await
    }

    async fn forget(&self, name: &str) -> Result<()> {
        self.send::<u8>(&self.script(FORGET, name)).await.map(drop)
    }

    async fn leave(&self) {
        self.has_left.store(true, Ordering::SeqCst);
        _ = self.send::<u8>(redis::cmd("DEL").arg(format!("{ALIVE}{}", self.me.id))).await;
    }
}
