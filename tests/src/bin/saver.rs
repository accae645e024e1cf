//! Writes to a store until a test kills it. It prints the count of each write that it knows to be durable.

use xmldef_rt::store::{RowId, Store, StoreError};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::types::Item;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), StoreError> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, job, url] = arguments.as_slice() else { panic!("usage: saver save|trade URL") };
    let store = Store::open(url, DESCRIPTOR).await?;
    if job == "trade" { trade(&store).await } else { save(&store).await }
}

/// Writes a rising count into three columns of one avatar.
async fn save(store: &Store) -> Result<(), StoreError> {
    let (row, mut avatar) = store.load::<Avatar>(RowId(1)).await?.expect("the test made it");
    loop {
        avatar.base.gold += 1;
        avatar.cell.hp = avatar.base.gold.cast_signed();
        avatar.cell.bag = vec![Item { name: avatar.base.gold.to_string(), ..Item::default() }; 200];
        let saving = row.save(&avatar);
        if avatar.base.gold % 3 == 0 {
            saving.await?;
            println!("{}", avatar.base.gold);
        }
    }
}

/// Moves gold and swaps names among the avatars, with lone saves in between. The payer's `hp` is the count.
async fn trade(store: &Store) -> Result<(), StoreError> {
    let mut players = Vec::new();
    for id in store.ids::<Avatar>().await? {
        players.push(store.load::<Avatar>(id).await?.expect("nobody deletes it"));
    }
    let mut count = players.iter().map(|(_, avatar)| avatar.cell.hp).max().unwrap_or_default();
    loop {
        count += 1;
        let first = count as usize % players.len();
        let second = (first + 1 + count as usize / 7 % (players.len() - 1)) % players.len();
        let [(payer_row, payer), (payee_row, payee)] =
            players.get_disjoint_mut([first, second]).expect("they differ");
        let price = payer.base.gold / 3;
        payer.base.gold -= price;
        payee.base.gold += price;
        payer.cell.hp = count;
        std::mem::swap(&mut payer.cell.name, &mut payee.cell.name);
        let saving = store.transaction().save(payer_row, payer).save(payee_row, payee).commit();

        payee.pose.position[0] += 1.0;
        payee_row.save(payee);
        if count % 3 == 0 {
            saving.await?;
            println!("{count}");
        }
        tokio::task::yield_now().await;
    }
}
