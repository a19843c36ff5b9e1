using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Detent
{
    /// <summary>
    /// A JSON value. .NET Standard 2.0 has none, and this one needs no reflection for IL2CPP to
    /// strip. A missing member is an absent value, so <c>json["run"]["id"].Text</c> never throws.
    /// </summary>
    public struct Json
    {
        // null, bool, string, long, double, List<object> or Dictionary<string, object>.
        readonly object content;

        internal Json(object content) { this.content = content; }

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static Json Parse(string text) => new Json(new JsonReader(text).ReadWhole());

        public Json this[string name]
        {
            get
            {
                object member = null;
                (content as Dictionary<string, object>)?.TryGetValue(name, out member);
                return new Json(member);
            }
        }

        public bool Exists => content != null;
        public bool IsTrue => true.Equals(content);

        /// <summary>Null unless it is a string.</summary>
        public string Text => content as string;

        /// <summary>0 unless it is a number.</summary>
        public double Number => content as double? ?? content as long? ?? 0;

        /// <summary>0 unless it is a number. Exact for all 64 bits.</summary>
        public long Integer => content as long? ?? (long)Number;

        /// <summary>Empty unless it is an array.</summary>
        public IEnumerable<Json> Items =>
            (content as List<object>)?.Select(item => new Json(item)) ?? Enumerable.Empty<Json>();

        public override string ToString() => Write(content);

        /// <summary>Writes strings, numbers, booleans, dictionaries, lists, vectors, rotations and Json values.</summary>
        public static string Write(object value) => Append(new StringBuilder(), value).ToString();

        static StringBuilder Append(StringBuilder output, object value)
        {
            if (value == null) return output.Append("null");
            if (value is Json) return Append(output, ((Json)value).content);
            if (value is Vector) return AppendItems(output, ((Vector)value).ToArray());
            if (value is Rotation) return AppendItems(output, ((Rotation)value).ToArray());
            if (value is string) return AppendText(output, (string)value);
            if (value is bool) return output.Append((bool)value ? "true" : "false");
            if (value is IDictionary) return AppendMembers(output, (IDictionary)value);
            if (value is IEnumerable) return AppendItems(output, (IEnumerable)value);
            if (!value.GetType().IsPrimitive && !(value is decimal))
            {
                throw new ArgumentException($"A {value.GetType()} cannot be written as JSON.");
            }
            double number = Convert.ToDouble(value, CultureInfo.InvariantCulture);
            if (double.IsNaN(number) || double.IsInfinity(number))
            {
                throw new ArgumentException("JSON has no NaN or infinity.");
            }
            string format = value is double || value is float ? "R" : null;
            return output.Append(((IFormattable)value).ToString(format, CultureInfo.InvariantCulture));
        }

        static StringBuilder AppendMembers(StringBuilder output, IDictionary members)
        {
            string separator = "";
            output.Append('{');
            foreach (DictionaryEntry member in members)
            {
                if (member.Value == null) continue;
                AppendText(output.Append(separator), (string)member.Key).Append(':');
                Append(output, member.Value);
                separator = ",";
            }
            return output.Append('}');
        }

        static StringBuilder AppendItems(StringBuilder output, IEnumerable items)
        {
            string separator = "";
            output.Append('[');
            foreach (object item in items)
            {
                Append(output.Append(separator), item);
                separator = ",";
            }
            return output.Append(']');
        }

        static StringBuilder AppendText(StringBuilder output, string text)
        {
            output.Append('"');
            foreach (char letter in text)
            {
                if (letter == '"' || letter == '\\') output.Append('\\').Append(letter);
                else if (letter < ' ') output.Append("\\u").Append(((int)letter).ToString("x4"));
                else output.Append(letter);
            }
            return output.Append('"');
        }
    }

    /// <summary>The members of a request. One that is null is left out.</summary>
    public sealed class Fields : Dictionary<string, object>
    {
        public Fields() { }

        /// <summary>A copy; null gives an empty one.</summary>
        public Fields(Fields other) : base(other ?? new Dictionary<string, object>()) { }
    }
}
