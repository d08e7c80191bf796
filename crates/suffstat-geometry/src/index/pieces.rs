//! The connected pieces of a graph.

/// Each vertex's piece. Pieces are numbered in the order of their first vertices.
pub fn pieces(vertex_count: usize, links: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut parents: Vec<_> = (0..vertex_count as u32).collect();
    for link in links {
        let [a, b] = link.map(|vertex| root(&mut parents, vertex));
        parents[a.max(b) as usize] = a.min(b);
    }
    // A parent precedes its children, so one pass turns parents into the numbers of pieces.
    let (mut pieces, mut count) = (parents, 0);
    for vertex in 0..vertex_count {
        let parent = pieces[vertex] as usize;
        pieces[vertex] = if parent == vertex { count } else { pieces[parent] };
        count += u32::from(parent == vertex);
    }
    pieces
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        let grandparent = parents[parents[vertex as usize] as usize];
        parents[vertex as usize] = grandparent;
        vertex = grandparent;
    }
    vertex
}
