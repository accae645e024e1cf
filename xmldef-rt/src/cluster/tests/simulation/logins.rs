//! Logins that race through two gateways find one row, and one running copy of it.

use std::collections::BTreeSet;

use super::run::{Plan, Run};
use super::{Verdict, for_each_seed};
use crate::connection::Code;

const LOGINS: usize = 100;

async fn log_in_at_once(seed: u64, accounts: usize) -> Verdict {
    let mut run = Run::start(seed, Plan { gateways: 0, bots: 0, ..Plan::default() }).await?;
    run.bots_connect = false;
    for bot in 0..LOGINS {
        run.add_bot(format!("account {}", bot / 2 % accounts));
        run.connect(bot, bot % 2).await;
    }
    let is_decided = |run: &Run| {
        let connected = Vec::from_iter(run.bots.iter().filter(|bot| bot.connection.is_some()));
        connected.len() <= accounts && connected.iter().all(|bot| bot.is_playing())
    };
    run.until("one client plays each account", is_decided).await?;

    let players = run.bots.iter().filter(|bot| bot.is_playing());
    let played = BTreeSet::from_iter(players.map(|bot| &bot.name)).len();
    let query = sqlx::query_scalar("SELECT count(*) FROM Avatar");
    let rows: i64 = query.fetch_one(&mut run.database).await.unwrap();
    if played != accounts || rows != accounts as i64 {
        return Err(format!("of {accounts} accounts, {played} are played, in {rows} rows"));
    }
    for bot in &run.bots {
        if bot.endings.iter().any(|(_, status)| status.code() != Code::REPLACED) {
            return Err(format!(
                "a login has ended with {:?}, {:?}",
                bot.endings, bot.failed_logins
            ));
        }
    }
    run.finish().await
}

#[test]
fn a_hundred_logins_of_one_new_account_leave_one_player() {
    for_each_seed(async |seed| log_in_at_once(seed, 1).await);
}

#[test]
fn a_hundred_logins_of_several_new_accounts_leave_one_player_of_each() {
    for_each_seed(async |seed| log_in_at_once(seed, 10).await);
}
