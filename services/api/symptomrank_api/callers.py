"""Which account is at the other end of a connection on this machine. Only Linux can say."""

import socket
import struct
import sys
from ipaddress import ip_address

# From linux/netlink.h, linux/sock_diag.h and linux/inet_diag.h. /proc/net/tcp has the same facts, but
# each reading of it walks every socket of the machine.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_ANY = 0xFFFFFFFF
_REQUEST = struct.Struct("=IHH8xBB2xI4s16s16s4xII")
_REPLY = struct.Struct("=4xH10x4x4s44x12xII")


def account_of(client: tuple[str, int], server: tuple[str, int]) -> int | None:
    """The user id that opened the client's socket, or None if that is not certain."""
    if sys.platform != "linux":
        return None
    try:
        source, target = ip_address(client[0]), ip_address(server[0])
        family = socket.AF_INET if source.version == 4 else socket.AF_INET6
        ports = struct.pack("!HH", client[1], server[1])
        header = _REQUEST.size, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST
        wanted = family, socket.IPPROTO_TCP, _ANY, ports, source.packed, target.packed, _ANY, _ANY
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_REQUEST.pack(*header, *wanted))
            kind, found_ports, user, inode = _REPLY.unpack_from(kernel.recv(8192, socket.MSG_DONTWAIT))
    except (OSError, ValueError, struct.error):
        return None
    # With no such socket, a listener on its port may be given. One that was closed has no inode, and seems root's.
    return int(user) if kind == _SOCK_DIAG_BY_FAMILY and found_ports == ports and inode else None
