using System;

namespace Detent
{
    /// <summary>A position or a direction, in the world's units and axes.</summary>
    public struct Vector
    {
        public readonly double X, Y, Z;

        public Vector(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public Vector(Json json) : this(json["x"].Number, json["y"].Number, json["z"].Number) { }

        internal double Length => Math.Sqrt(Dot(this));
        internal double Dot(Vector other) => X * other.X + Y * other.Y + Z * other.Z;
        internal Vector Plus(Vector other) => new Vector(X + other.X, Y + other.Y, Z + other.Z);
        internal Vector Minus(Vector other) => new Vector(X - other.X, Y - other.Y, Z - other.Z);
        internal Vector Times(double factor) => new Vector(X * factor, Y * factor, Z * factor);
        internal Vector Cross(Vector other) => new Vector(Y * other.Z - Z * other.Y, Z * other.X - X * other.Z, X * other.Y - Y * other.X);
        internal double[] ToArray() => new[] { X, Y, Z };
    }

    /// <summary>A quaternion.</summary>
    public struct Rotation
    {
        public static readonly Rotation None = new Rotation(0, 0, 0, 1);

        public readonly double X, Y, Z, W;

        public Rotation(double x, double y, double z, double w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        /// <summary>An absent one is <see cref="None"/>.</summary>
        public Rotation(Json json) : this(json["x"].Number, json["y"].Number, json["z"].Number, json.Exists ? json["w"].Number : 1) { }

        Rotation(Vector axis, double w) : this(axis.X, axis.Y, axis.Z, w) { }

        Vector Axis => new Vector(X, Y, Z);
        internal Rotation Reversed => new Rotation(Axis.Times(-1), W);
        internal double Dot(Rotation other) => Axis.Dot(other.Axis) + W * other.W;
        internal double[] ToArray() => new[] { X, Y, Z, W };

        internal Vector Turn(Vector vector)
        {
            Vector once = Axis.Cross(vector);
            return vector.Plus(once.Times(W).Plus(Axis.Cross(once)).Times(2 / Dot(this)));
        }

        internal Rotation After(Rotation inner) =>
            new Rotation(inner.Axis.Times(W).Plus(Axis.Times(inner.W)).Plus(Axis.Cross(inner.Axis)), W * inner.W - Axis.Dot(inner.Axis));

        // Evenly, and the shorter way round.
        internal Rotation Toward(Rotation goal, double share)
        {
            double cosine = Dot(goal);
            double angle = Math.Acos(Math.Min(Math.Abs(cosine), 1));
            // So slight an arc is as good as its chord, and its sine would divide badly.
            bool isSlight = angle < 1e-4;
            double ofThis = isSlight ? 1 - share : Math.Sin((1 - share) * angle) / Math.Sin(angle);
            double ofGoal = (isSlight ? share : Math.Sin(share * angle) / Math.Sin(angle)) * (cosine < 0 ? -1 : 1);
            return new Rotation(Axis.Times(ofThis).Plus(goal.Axis.Times(ofGoal)), W * ofThis + goal.W * ofGoal);
        }
    }

    struct Frame
    {
        public Vector Position;
        public Rotation Rotation;

        // An entry with only points has an origin in place of a position.
        public Frame(Json json)
        {
            Position = new Vector(json["position"].Exists ? json["position"] : json["origin"]);
            Rotation = new Rotation(json["rotation"]);
        }

        public Vector OutOf(Vector point) => Rotation.Turn(point).Plus(Position);
        public Vector Into(Vector point) => Rotation.Reversed.Turn(point.Minus(Position));
        public Frame OutOf(Frame inner) => new Frame { Position = OutOf(inner.Position), Rotation = Rotation.After(inner.Rotation) };

        public Frame Toward(Frame goal, double share) => new Frame
        {
            Position = Position.Plus(goal.Position.Minus(Position).Times(share)),
            Rotation = Rotation.Toward(goal.Rotation, share),
        };
    }
}
