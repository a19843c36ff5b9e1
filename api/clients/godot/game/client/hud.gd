extends CanvasLayer
## The next goal, the player's pockets, and the team's loot.

signal won

# By the object whose change ends it, in order.
const _GOALS: Dictionary[String, String] = {
	"Chest": "Search the chest for coins",
	"Shop": "Buy a keycard",
	"Door": "Open the door with the keycard",
	"Lever": "One stands on the plate, and the other pulls the lever",
	"Lift": "Ride the lift together",
	"Vault": "Turn the vault's wheel together",
	"Diamond": "Take the diamond",
}
const _SHOP_STOCK := 3

var _hand: DetentInteractor

@onready var _goal: Label = %Goal
@onready var _step: Label = %Step
@onready var _pockets: Label = %Pockets
@onready var _loot: Label = %Loot
@onready var _notice: Control = %Notice


func follow(hand: DetentInteractor) -> void:
	_hand = hand
	_notice.hide()
	hand.tags_changed.connect(_show_pockets)
	hand.connection.mirror.value_changed.connect(_show_goal.unbind(3))


func announce(headline: String, detail: String) -> void:
	(%Headline as Label).text = headline
	(%Detail as Label).text = detail
	_notice.show()


## These are what the game's server has credited. No client adds to them.
func show_bags(bags: Dictionary) -> void:
	var loot: Dictionary[String, int] = {}
	for bag: Dictionary in bags.values():
		for item: String in bag:
			var count: int = bag[item]
			loot[item] = loot.get(item, 0) + count
	_loot.text = _listed(loot)
	if loot.has("diamond"):
		announce("The vault is yours", "You leave with %s." % _listed(loot))
		won.emit()


func _show_pockets() -> void:
	_pockets.text = _listed(_hand.tags)


# The goal follows from the world's state alone, so a player who joins late has the right one.
func _show_goal() -> void:
	var step := 0
	for id in _GOALS:
		var object: DetentObject = _hand.connection.mirror.objects.get(id)
		if not object or object.value == (_SHOP_STOCK if id == "Shop" else 0):
			_step.text = "STEP %d OF %d" % [step + 1, _GOALS.size()]
			_goal.text = _GOALS[id]
			return
		step += 1
	_goal.text = "Done"


static func _listed(counts: Dictionary[String, int]) -> String:
	var parts: PackedStringArray = []
	for thing in counts:
		parts.append("%d %s" % [counts[thing], thing])
	return ", ".join(parts) if parts else "nothing"
