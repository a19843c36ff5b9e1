using Detent;
using UnityEngine;

/// <summary>
/// Put it on a door, and click that or call <see cref="Use"/>. The door swings at once, and swings
/// back if the service says no. A real game shares one <see cref="World"/> among all its objects.
/// </summary>
public sealed class DetentDoor : MonoBehaviour
{
    public string serviceUrl = "http://127.0.0.1:7770";
    public string worldId = "demo";
    public string objectId = "door";
    public string actor = "ada";
    public float degreesPerSecond = 240;

    World world;
    bool isOpen;
    bool? predictedOpen;

    Quaternion Goal => Quaternion.Euler(0, (predictedOpen ?? isOpen) ? 90 : 0, 0);

    public void Use()
    {
        WorldObject door;
        if (predictedOpen.HasValue || !world.Mirror.Objects.TryGetValue(objectId, out door)) return;
        predictedOpen = !isOpen;
        // With the serial, a door that someone else has just opened is not shut again.
        world.Press(objectId, new Fields { ["actor"] = actor, ["ifSerial"] = door.State.Serial }, answer =>
        {
            // The mirror already holds the truth, so dropping the guess both confirms and undoes.
            predictedOpen = null;
            if (answer.Outcome != "committed") Debug.Log(answer.Text ?? answer.Problem?.Detail);
        });
    }

    void OnMouseDown() => Use();

    void OnEnable()
    {
        world = new World(serviceUrl, worldId);
        world.Mirror.ValueChanged += (door, previous, first) =>
        {
            isOpen = Door.IsOpen(door.State.Value);
            if (first) transform.localRotation = Goal;
        };
        world.Subscribe(objects: new[] { objectId });
    }

    void Update()
    {
        world.Pump();
        float step = degreesPerSecond * Time.deltaTime;
        transform.localRotation = Quaternion.RotateTowards(transform.localRotation, Goal, step);
    }

    void OnDisable()
    {
        world.Dispose();
        predictedOpen = null;
    }
}
