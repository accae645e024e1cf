local Player = {}

function Player:buy(order)
    self.bag[order.item] = self.bag[order.item] or {}
    local stack = self.bag[order.item]
    stack.count = stack.count + 1
    local price = #order.item * 2
    if self.gold < price then
        return nil, "TooPoor"
    end
    self.gold = self.gold - price
    table.insert(self.receipts, price)
    if #self.receipts > 3 then
        table.remove(self.receipts, 1)
    end
    return stack
end

function Player:pay(payment)
    self.gold = self.gold - payment.gold
    xmldef.entity(payment.to).base:earn{ gold = payment.gold }
end

function Player:earn(payment)
    self.gold = self.gold + payment.gold
end

return Player
