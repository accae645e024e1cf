// The browser's WebSocket, for XmldefBrowserTransport.cs, which polls it.
//
// Unity takes only ECMAScript 5 here. Emscripten copies each function's text into the build,
// so a function can use nothing of this file but `XmldefSockets`.

var XmldefSocketLibrary = {
  $XmldefSockets: {
    byHandle: {},
    lastHandle: 0,
    // A hidden tab has no frames, and so reads nothing.
    MAX_UNREAD_BYTES: 32 * 1024 * 1024,
    MAX_UNSENT_BYTES: 256 * 1024,
    ENDED: -1,
    NOT_OPENED: -2,
    TEXT_MESSAGE: -3,
    TOO_MUCH_UNREAD: -4,
  },

  // Starts to connect, and returns a handle. A failure shows in XmldefSocketReceive.
  XmldefSocketOpen: function (url) {
    var link = { socket: null, unread: [], unreadBytes: 0, hasOpened: false, ending: 0 };
    var handle = ++XmldefSockets.lastHandle;
    XmldefSockets.byHandle[handle] = link;

    function end(ending) {
      link.ending = link.ending || ending;
      link.socket.close();
    }

    try {
      link.socket = new WebSocket(UTF8ToString(url));
    } catch (error) {
      console.error(error);
      link.ending = XmldefSockets.NOT_OPENED;
      return handle;
    }
    link.socket.binaryType = "arraybuffer";
    link.socket.onopen = function () {
      link.hasOpened = true;
    };
    link.socket.onclose = function () {
      end(link.hasOpened ? XmldefSockets.ENDED : XmldefSockets.NOT_OPENED);
    };
    link.socket.onmessage = function (message) {
      if (typeof message.data === "string") {
        end(XmldefSockets.TEXT_MESSAGE);
      } else if (link.unreadBytes + message.data.byteLength > XmldefSockets.MAX_UNREAD_BYTES) {
        end(XmldefSockets.TOO_MUCH_UNREAD);
      } else {
        link.unread.push(new Uint8Array(message.data));
        link.unreadBytes += message.data.byteLength;
      }
    };
    return handle;
  },

  // Returns 1 if the socket is open, and has room for another message.
  XmldefSocketIsReady: function (handle) {
    var link = XmldefSockets.byHandle[handle];
    if (!link || link.ending || link.socket.readyState !== WebSocket.OPEN) return 0;
    return link.socket.bufferedAmount < XmldefSockets.MAX_UNSENT_BYTES ? 1 : 0;
  },

  // Sends one message. A pointer past 2 GiB arrives as a negative number.
  XmldefSocketSend: function (handle, bytes, offset, count) {
    var start = (bytes >>> 0) + offset;
    // A copy, since a socket takes no view of a heap that threads share.
    XmldefSockets.byHandle[handle].socket.send(HEAPU8.slice(start, start + count));
  },

  // Copies out what has arrived, and returns the count. With nothing left, it returns 0 or the ending.
  XmldefSocketReceive: function (handle, bytes, offset, count) {
    var link = XmldefSockets.byHandle[handle];
    var start = (bytes >>> 0) + offset;
    var copied = 0;
    var used = 0;
    var part;
    if (!link) return XmldefSockets.ENDED;
    while (used < link.unread.length && copied < count) {
      part = link.unread[used].subarray(0, count - copied);
      HEAPU8.set(part, start + copied);
      copied += part.length;
      link.unread[used] = link.unread[used].subarray(part.length);
      if (link.unread[used].length === 0) used++;
    }
    link.unread.splice(0, used);
    link.unreadBytes -= copied;
    return copied || link.ending;
  },

  // The browser still sends what it was given.
  XmldefSocketClose: function (handle) {
    var link = XmldefSockets.byHandle[handle];
    delete XmldefSockets.byHandle[handle];
    if (link && link.socket) link.socket.close();
  },
};

autoAddDeps(XmldefSocketLibrary, "$XmldefSockets");
mergeInto(LibraryManager.library, XmldefSocketLibrary);
