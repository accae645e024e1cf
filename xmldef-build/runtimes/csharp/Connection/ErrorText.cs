#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;

namespace Xmldef.Runtime
{
    /// <summary>A struct that is the <c>error</c> of some route or method. Its <c>ToString</c> is left to the user's partial class.</summary>
    internal interface IXmldefError
    {
        string XmldefDescribe();
    }

    /// <summary>Such a struct in one line, for an exception's message.</summary>
    internal static class ErrorText
    {
        public static string Of(string name, params (string Name, object? Value)[] fields)
        {
            var parts = new List<string>();
            foreach ((string field, object? value) in fields)
            {
                if (value != null) parts.Add(field + ": " + Brief(value));
            }
            return parts.Count == 0 ? name : name + " { " + string.Join(", ", parts) + " }";
        }

        /// <summary>It looks into no list and no struct, which may be large or hold itself.</summary>
        private static string? Brief(object value) => value switch
        {
            string text => "\"" + text + "\"",
            ICollection all => all.Count == 0 ? "[]" : "[...]",
            IXmldefMessage _ => "{ ... }",
            _ => Convert.ToString(value, CultureInfo.InvariantCulture),
        };
    }
}
