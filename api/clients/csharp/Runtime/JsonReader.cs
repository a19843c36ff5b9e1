using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Detent
{
    sealed class JsonReader
    {
        const int MaxDepth = 128;
        const string Escapes = "\"\\/bfnrt";
        const string Escaped = "\"\\/\b\f\n\r\t";

        readonly string text;
        int position;

        public JsonReader(string text) { this.text = text; }

        public object ReadWhole()
        {
            object value = ReadValue(0);
            SkipSpace();
            if (position < text.Length) throw Expected("the end");
            return value;
        }

        object ReadValue(int depth)
        {
            if (depth > MaxDepth) throw Expected("less nesting");
            if (Take("{")) return ReadMembers(depth + 1);
            if (Take("[")) return ReadItems(depth + 1);
            if (Take("\"")) return ReadText();
            if (Take("true")) return true;
            if (Take("false")) return false;
            return Take("null") ? null : ReadNumber();
        }

        Dictionary<string, object> ReadMembers(int depth)
        {
            var members = new Dictionary<string, object>();
            if (Take("}")) return members;
            do
            {
                Require("\"");
                string name = ReadText();
                Require(":");
                members[name] = ReadValue(depth);
            } while (Take(","));
            Require("}");
            return members;
        }

        List<object> ReadItems(int depth)
        {
            var items = new List<object>();
            if (Take("]")) return items;
            do items.Add(ReadValue(depth)); while (Take(","));
            Require("]");
            return items;
        }

        string ReadText()
        {
            var letters = new StringBuilder();
            for (char letter = Next(); letter != '"'; letter = Next())
            {
                letters.Append(letter == '\\' ? ReadEscape() : letter);
            }
            return letters.ToString();
        }

        char ReadEscape()
        {
            char letter = Next();
            int index = Escapes.IndexOf(letter);
            if (index >= 0) return Escaped[index];
            if (letter != 'u') throw Expected("an escape");
            string digits = new string(new[] { Next(), Next(), Next(), Next() });
            return (char)ushort.Parse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);
        }

        object ReadNumber()
        {
            int start = position;
            while (position < text.Length && "+-.0123456789Ee".IndexOf(text[position]) >= 0) position++;
            string digits = text.Substring(start, position - start);
            long whole;
            double number;
            if (long.TryParse(digits, NumberStyles.Integer, CultureInfo.InvariantCulture, out whole)) return whole;
            if (double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out number)) return number;
            throw Expected("a value");
        }

        char Next()
        {
            if (position == text.Length) throw Expected("the rest of a string");
            return text[position++];
        }

        void SkipSpace()
        {
            while (position < text.Length && " \t\r\n".IndexOf(text[position]) >= 0) position++;
        }

        bool Take(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, position, token, 0, token.Length) != 0) return false;
            position += token.Length;
            return true;
        }

        void Require(string token)
        {
            if (!Take(token)) throw Expected(token);
        }

        FormatException Expected(string what) =>
            new FormatException($"Not JSON: expected {what} at character {position}.");
    }
}
